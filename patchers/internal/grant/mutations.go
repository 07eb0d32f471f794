package grant

import (
	"fmt"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/farrier-io/farrier/patchers/internal/cel"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
)

// ownTolerations are those of the pod as it arrives.
var ownTolerations = registrationv1.Variable{Name: "own", Expression: "variables.pod.spec.?tolerations.orValue([])"}

// TolerationsMutation is AdmitTolerations in CEL, less the control-plane taints.
// The argument is an expression that says whether the pod is a long-running workload's.
func (g Grant) TolerationsMutation(longRunning string) cel.Mutation {
	var literals []string
	for _, t := range without(g.offered(), nil) {
		literals = append(literals, literal(t))
	}
	removed := []string{fmt.Sprintf(
		`(t.?key.orValue("") in %s && t.?operator.orValue("") == "Exists" && t.?effect.orValue("") == "NoExecute" &&
  has(t.tolerationSeconds) && !(t in variables.offered))`, cel.Literal(g.displacedDefaults()))}
	variables := []registrationv1.Variable{
		ownTolerations,
		{Name: "offered", Expression: "[" + strings.Join(literals, ",\n ") + "]"},
	}
	if !g.Profile.Drain.AllowCordonTolerations {
		variables = append(variables, registrationv1.Variable{Name: "longRunning", Expression: longRunning})
		removed = append(removed, fmt.Sprintf(
			`(t.?key.orValue("") == %s && t.?effect.orValue("") in ["", "NoSchedule"] && t.?value.orValue("") == "" &&
  t.?operator.orValue("") in ["", "Equal", "Exists"] && variables.longRunning)`, cel.Literal(scheduling.Cordon.Key)))
	}
	// To take a toleration out, the patch must hold all the others.
	kept := fmt.Sprintf("variables.own.exists(t, has(t.tolerationSeconds) && (t.tolerationSeconds > %d || t.tolerationSeconds < -%[1]d)) ?"+
		" variables.own :\nvariables.own.filter(t, !(\n%s))", cel.MaxInteger, strings.Join(removed, " ||\n"))
	return appending(append(variables, registrationv1.Variable{Name: "kept", Expression: kept}))
}

// ControlPlaneMutation is, in CEL, what AdmitTolerations gives helm-operation for one node.
func ControlPlaneMutation() cel.Mutation {
	mutation := appending([]registrationv1.Variable{
		ownTolerations,
		{Name: "kept", Expression: "variables.own"},
		{Name: "offered", Expression: fmt.Sprintf(`params.?spec.?taints.orValue([])
.filter(t, !%s.exists(prefix, t.key.startsWith(prefix)))
.map(t, {"key": dyn(t.key), "operator": dyn("Equal"), "value": dyn(t.?value.orValue("")), "effect": dyn(t.effect)})`,
			cel.Literal(scheduling.TransientPrefixes))},
	})
	mutation.Params = &cel.Params{
		Kind: registrationv1.ParamKind{APIVersion: "v1", Kind: "Node"}, Labels: scheduling.ControlPlaneLabels,
	}
	return mutation
}

// appending leaves the pod the variable kept, then what is new in offered.
func appending(variables []registrationv1.Variable) cel.Mutation {
	added := registrationv1.Variable{Name: "added", Expression: `variables.offered.filter(o, !variables.kept.exists(t,
  t.?key.orValue("") == o.?key.orValue("") && t.?value.orValue("") == o.?value.orValue("") &&
  t.?effect.orValue("") == o.?effect.orValue("") && t.?tolerationSeconds == o.?tolerationSeconds &&
  (t.?operator.orValue("") == "Exists") == (o.?operator.orValue("") == "Exists")))`}
	return cel.Mutation{
		Variables: append(variables, added),
		Patch: fmt.Sprintf("(size(variables.own) > 0 && size(variables.kept) == size(variables.own) ? [] :\n  [%s]) +\nvariables.added.map(t, %s)",
			cel.Add(`"/spec/tolerations"`, "variables.kept"), cel.Add(`"/spec/tolerations/-"`, "t")),
	}
}

func literal(t corev1.Toleration) string {
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&t) // a plain struct always converts
	return cel.Literal(fields)
}
