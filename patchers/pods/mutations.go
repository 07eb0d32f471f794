package pods

import (
	"fmt"
	"path"
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/cel"
	"github.com/farrier-io/farrier/patchers/internal/grant"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// policy is some mutations of some workloads of one kind.
type policy struct {
	name      string
	kind      kind
	workloads []catalog.Workload
	mutations []cel.Mutation
}

// policies has one for each mutation with params, since a policy takes one kind of them.
func (k kind) policies(profile schemas.ProfileSpec) []policy {
	main := policy{name: NamePrefix + k.resource, kind: k, workloads: k.workloads(everyWorkload)}
	var others []policy
	longRunning := k.anyOf(k.workloads(catalog.Workload.LongRunning))
	for _, m := range placement.Mutations(grant.Grant{Profile: profile}, longRunning) {
		if m.Params == nil {
			main.mutations = append(main.mutations, m)
			continue
		}
		name := main.name + "-" + strings.ToLower(m.Params.Kind.Kind)
		others = append(others, policy{name, k, main.workloads, []cel.Mutation{m}})
	}
	agents := k.workloads(hasRole(catalog.RoleFleetAgent))
	if profile.Drain.SkipFleetAgent && len(agents) > 0 {
		main.mutations = append(main.mutations, drainLabelMutation(k.anyOf(agents)))
	}
	all := append([]policy{main}, others...)
	operations := k.workloads(hasRole(catalog.RoleHelmOperation))
	if profile.HelmOperations.TolerateControlPlaneTaints && len(operations) > 0 {
		all = append(all, policy{NamePrefix + "helm-operations", k, operations, []cel.Mutation{grant.ControlPlaneMutation()}})
	}
	return all
}

func hasRole(role catalog.Role) func(catalog.Workload) bool {
	return func(w catalog.Workload) bool { return w.Role == role }
}

// drainLabelMutation is addDrainLabel in CEL.
func drainLabelMutation(isAgent string) cel.Mutation {
	return cel.Mutation{Patch: fmt.Sprintf("(%s) &&\n!(%s in variables.pod.metadata.labels) ?\n[%s] : []",
		isAgent, cel.Literal(scheduling.DrainLabel), cel.Add(cel.Literal(drainLabelPointer), cel.Literal(scheduling.DrainSkip)))}
}

func (p policy) spec() registrationv1.MutatingAdmissionPolicySpec {
	filter := p.kind.filter(p.workloads)
	spec := registrationv1.MutatingAdmissionPolicySpec{
		FailurePolicy:      new(registrationv1.Ignore),
		ReinvocationPolicy: registrationv1.NeverReinvocationPolicy,
		MatchConstraints: &registrationv1.MatchResources{
			NamespaceSelector: filter.NamespaceSelector,
			ResourceRules:     []registrationv1.NamedRuleWithOperations{{RuleWithOperations: filter.Rules[0]}},
		},
		MatchConditions: filter.MatchConditions,
		Variables: []registrationv1.Variable{
			{Name: "pod", Expression: p.kind.pod()},
			{Name: "at", Expression: cel.Literal(p.kind.template)},
		},
	}
	for _, m := range p.mutations {
		if m.Params != nil {
			spec.ParamKind = &m.Params.Kind
		}
		spec.Variables = slices.Concat(spec.Variables, m.Variables)
		spec.Mutations = append(spec.Mutations, registrationv1.Mutation{
			PatchType: registrationv1.PatchTypeJSONPatch, JSONPatch: &registrationv1.JSONPatch{Expression: m.Patch},
		})
	}
	return spec
}

type binding struct {
	name   string
	params *registrationv1.ParamRef
}

// bindings has one for each label of the params, since a selector cannot say "or".
func (p policy) bindings() []binding {
	params, allow := p.mutations[0].Params, new(registrationv1.AllowAction)
	switch {
	case params == nil:
		return []binding{{name: p.name}}
	case params.Name != "":
		return []binding{{p.name, &registrationv1.ParamRef{Name: params.Name, ParameterNotFoundAction: allow}}}
	}
	var all []binding
	for _, label := range params.Labels {
		selector := &metav1.LabelSelector{
			MatchExpressions: []metav1.LabelSelectorRequirement{{Key: label, Operator: metav1.LabelSelectorOpExists}},
		}
		name := p.name + "-" + path.Base(label)
		all = append(all, binding{name, &registrationv1.ParamRef{Selector: selector, ParameterNotFoundAction: allow}})
	}
	return all
}
