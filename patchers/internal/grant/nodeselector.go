package grant

// A pod gains the whole of the profile's selector, or none of it. It gains none
// when it names its node, or when its own selector or required affinity rules
// the profile's out: it would then fit nowhere.

import (
	"fmt"
	"maps"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/cel"
)

// AdmitNodeSelector edits a new pod.
func (g Grant) AdmitNodeSelector(pod *corev1.PodSpec) []Operation {
	wanted := g.Profile.NodeSelector
	if len(wanted) == 0 || pod.NodeName != "" || contradicts(pod, wanted) {
		return nil
	}
	if len(pod.NodeSelector) == 0 {
		pod.NodeSelector = maps.Clone(wanted)
		return []Operation{{Op: "add", Path: "/spec/nodeSelector", Value: wanted}}
	}
	var patch []Operation
	pod.NodeSelector = maps.Clone(pod.NodeSelector)
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if _, has := pod.NodeSelector[key]; !has {
			pod.NodeSelector[key] = wanted[key]
			patch = append(patch, Operation{Op: "add", Path: "/spec/nodeSelector/" + EscapeKey(key), Value: wanted[key]})
		}
	}
	return patch
}

// contradicts says whether the pod rules out every node that has the labels.
func contradicts(pod *corev1.PodSpec, labels map[string]string) bool {
	for key, own := range pod.NodeSelector {
		if value, has := labels[key]; has && value != own {
			return true
		}
	}
	if pod.Affinity == nil || pod.Affinity.NodeAffinity == nil {
		return false
	}
	required := pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	return required != nil && !slices.ContainsFunc(required.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		return !slices.ContainsFunc(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) bool { return rulesOut(e, labels) })
	})
}

// rulesOut takes a comparison of numbers for a contradiction.
func rulesOut(e corev1.NodeSelectorRequirement, labels map[string]string) bool {
	value, has := labels[e.Key]
	switch {
	case !has || e.Operator == corev1.NodeSelectorOpExists:
		return false
	case e.Operator == corev1.NodeSelectorOpIn:
		return !slices.Contains(e.Values, value)
	case e.Operator == corev1.NodeSelectorOpNotIn:
		return slices.Contains(e.Values, value)
	}
	return true
}

const selectorFits = `variables.pod.spec.?nodeName.orValue("") == "" &&
variables.labels.all(key, !(key in variables.selector) || variables.selector[key] == variables.labels[key]) &&
(size(variables.terms) == 0 || variables.terms.exists(term, term.?matchExpressions.orValue([]).all(e,
  !(e.key in variables.labels) || e.operator == "Exists" ||
  e.operator == "In" && variables.labels[e.key] in e.values ||
  e.operator == "NotIn" && !(variables.labels[e.key] in e.values))))`

// NodeSelectorMutations is the same in CEL.
func (g Grant) NodeSelectorMutations() []cel.Mutation {
	if len(g.Profile.NodeSelector) == 0 {
		return nil
	}
	return []cel.Mutation{{
		Variables: []registrationv1.Variable{
			{Name: "labels", Expression: cel.Literal(g.Profile.NodeSelector)},
			{Name: "selector", Expression: "variables.pod.spec.?nodeSelector.orValue({})"},
			{Name: "terms", Expression: "variables.pod.spec.?affinity.?nodeAffinity" +
				".?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])"},
			{Name: "selectorFits", Expression: selectorFits},
		},
		Patch: fmt.Sprintf("!variables.selectorFits ? [] :\nsize(variables.selector) == 0 ? [%s] :\nvariables.labels.map(key, %s)",
			cel.Add(`"/spec/nodeSelector"`, "variables.labels"),
			cel.Add(`"/spec/nodeSelector/" + jsonpatch.escapeKey(key)`, "variables.labels[key]")),
	}}
}
