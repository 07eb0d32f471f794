package placement

// Kubernetes refuses a pod that names a missing PriorityClass. So check wants to
// see the profile's class, and admission gives it only while it exists.

import (
	"fmt"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/cel"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/grant"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

// PriorityClass is the field priorityClassName.
type PriorityClass struct{}

// Name implements Field.
func (PriorityClass) Name() catalog.Field {
	return catalog.FieldPriorityClass
}

// In implements Field.
func (PriorityClass) In(profile schemas.ProfileSpec) bool {
	return profile.PriorityClassName != ""
}

// Resolve implements Field.
func (PriorityClass) Resolve(t *resolve.Target, v *release.Values) (Wish, []finding.Finding) {
	wish := rank(t.Profile.Spec.PriorityClassName)
	if wish == "" {
		return nil, nil
	}
	if findings := wish.conflicts(t, v); len(findings) > 0 {
		return nil, findings
	}
	return wish, wish.unseen(t)
}

// Undo implements Field.
func (PriorityClass) Undo(d *write.Draft, value catalog.Value) {
	write.UndoText(d, values.Key(value.Key))
}

// rank is the wish for the class of that name.
type rank string

func (rank) Field() catalog.Field {
	return catalog.FieldPriorityClass
}

func (w rank) Edits(value catalog.Value, v *release.Values) []write.Edit {
	if !values.IsEmpty(v.Get(value.Key)) {
		return nil
	}
	return []write.Edit{write.Text{Key: values.Key(value.Key), Value: string(w)}}
}

func (w rank) Merge(release.Object) any {
	return string(w)
}

// conflicts finds another class in the values, and failing that in the pods.
func (w rank) conflicts(t *resolve.Target, v *release.Values) []finding.Finding {
	var findings []finding.Finding
	for _, value := range t.Values(w.Field()) {
		for _, key := range append([]string{value.Key}, value.OverriddenBy...) {
			if own := v.GetFilled(key); !values.IsEmpty(own) && own != string(w) {
				at := v.Locate(values.Key(key))
				findings = append(findings, conflict(t, at, key+" names another class", w.Field()))
			}
		}
	}
	if len(findings) > 0 {
		return findings
	}
	for _, pod := range render.Unpatched(t, v.Filled()).Pods(t, v.Filled()) {
		own := render.Placement(render.PodSpec(pod.Object)).PriorityClassName
		isDefault := t.Release.Rendered != nil && own == t.Product.PriorityClass
		if own != "" && own != string(w) && !isDefault {
			cause := pod.Workload.Name + " is given another class"
			findings = append(findings, conflict(t, t.Release.Routes.At, cause, w.Field()))
		}
	}
	return findings
}

// unseen reports a class that is written into pods, and is not known to exist.
func (w rank) unseen(t *resolve.Target) []finding.Finding {
	known := slices.Concat(catalog.SystemPriorityClasses, []string{t.Product.PriorityClass})
	if !t.Release.Routes.Remote {
		known = append(known, t.Site.PriorityClasses...)
	}
	written := slices.ContainsFunc(t.Workloads, func(workload catalog.Workload) bool {
		route := t.Route(workload, w.Field())
		return route == schemas.RouteValues || route == schemas.RoutePostRender
	})
	if !written || slices.Contains(known, string(w)) {
		return nil
	}
	f := finding.New(schemas.CodePriorityClassUnseen, t.InProfile("priorityClassName"),
		"Kubernetes refuses the pods unless PriorityClass %s exists, and Farrier has not seen it", w).
		Fix(finding.To(finding.SupplyFile))
	if t.Release.Mode == release.Served { // the service would have seen it
		return []finding.Finding{f.As(schemas.SeverityError)}
	}
	return []finding.Finding{f.Fix(finding.To(finding.Allow, string(f.Code)))}
}

// Lacks implements Field. Any class will do, and a hook may have to do without.
func (PriorityClass) Lacks(profile schemas.ProfileSpec, w catalog.Workload, pod *corev1.PodSpec) bool {
	return profile.PriorityClassName != "" && pod.PriorityClassName == "" && !w.Hook
}

// Admit implements Field. A pod keeps a class of its own unless that is lower: the
// cluster's default class arrives looking like the pod's own. A Job's template has
// no priority to compare, and no default either.
func (PriorityClass) Admit(g grant.Grant, _ catalog.Workload, pod *corev1.PodSpec) []grant.Operation {
	name := g.Profile.PriorityClassName
	i := slices.IndexFunc(g.PriorityClasses, func(class *schedulingv1.PriorityClass) bool { return class.Name == name })
	if i < 0 || pod.PriorityClassName != "" && (pod.Priority == nil || *pod.Priority >= g.PriorityClasses[i].Value) {
		return nil
	}
	// Kubernetes has filled these two in, and refuses a pod on which they differ
	// from its class. It fills them in again afterwards.
	patch := []grant.Operation{{Op: "add", Path: "/spec/priorityClassName", Value: name}}
	if pod.Priority != nil {
		patch = append(patch, grant.Operation{Op: "remove", Path: "/spec/priority"})
	}
	if pod.PreemptionPolicy != nil {
		patch = append(patch, grant.Operation{Op: "remove", Path: "/spec/preemptionPolicy"})
	}
	pod.PriorityClassName, pod.Priority, pod.PreemptionPolicy = name, nil, nil
	return patch
}

const keepsItsClass = `variables.pod.spec.?priorityClassName.orValue("") != "" &&
(!has(variables.pod.spec.priority) || variables.pod.spec.priority >= params.?value.orValue(0))`

// Mutation implements Field.
func (PriorityClass) Mutation(g grant.Grant, _ string) cel.Mutation {
	name := g.Profile.PriorityClassName
	if name == "" {
		return cel.Mutation{}
	}
	kind := registrationv1.ParamKind{APIVersion: "scheduling.k8s.io/v1", Kind: "PriorityClass"}
	return cel.Mutation{
		Params:    &cel.Params{Kind: kind, Name: name},
		Variables: []registrationv1.Variable{{Name: "keepsItsClass", Expression: keepsItsClass}},
		Patch: fmt.Sprintf("variables.keepsItsClass ? [] :\n[%s] +\n(has(variables.pod.spec.priority) ? [%s] : []) +\n"+
			"(has(variables.pod.spec.preemptionPolicy) ? [%s] : [])",
			cel.Add(`"/spec/priorityClassName"`, cel.Literal(name)),
			cel.Remove(`"/spec/priority"`), cel.Remove(`"/spec/preemptionPolicy"`)),
	}
}
