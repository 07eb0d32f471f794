package placement

// The node selector is the profile's alone. The release's own stays where it is,
// and the profile's labels are added to it: as entries of a map, or as match
// expressions. A pod whose own choice of nodes rules those labels out would then
// fit nowhere, so a release with one is refused, and admission leaves one alone.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/cel"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/grant"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

type expression = corev1.NodeSelectorRequirement

// NodeSelector is the field of that name.
type NodeSelector struct{}

// Name implements Field.
func (NodeSelector) Name() catalog.Field {
	return catalog.FieldNodeSelector
}

// In implements Field.
func (NodeSelector) In(profile schemas.ProfileSpec) bool {
	return len(profile.NodeSelector) > 0
}

// Resolve implements Field.
func (NodeSelector) Resolve(t *resolve.Target, v *release.Values) (Wish, []finding.Finding) {
	wish := selectNodes(t.Profile.Spec.NodeSelector)
	if len(wish) == 0 {
		return nil, nil
	}
	findings := wish.unmergeable(t, v)
	if len(findings) == 0 {
		findings = wish.conflicts(t, v)
	}
	if len(findings) > 0 {
		return nil, findings
	}
	return wish, nil
}

// Undo implements Field.
func (NodeSelector) Undo(d *write.Draft, value catalog.Value) {
	if value.Affinity != nil {
		undoNarrowing(d, value.Key)
		return
	}
	if value.Expressions {
		write.UndoItems(d, value.Key, expressionID)
		return
	}
	entries, _ := d.Given.Get(value.Key).(values.Tree)
	for _, label := range slices.Sorted(maps.Keys(entries)) {
		write.UndoText(d, values.Key(value.Key).Child(label))
	}
}

// selectNodes is the wish for nodes with some labels.
type selectNodes map[string]string

func (selectNodes) Field() catalog.Field {
	return catalog.FieldNodeSelector
}

func (w selectNodes) Edits(value catalog.Value, v *release.Values) []write.Edit {
	if value.Affinity != nil {
		return w.narrow(value, v)
	}
	if value.Expressions {
		present, _ := v.Get(value.Key).([]any)
		if added := w.expressionsBeyond(present); len(added) > 0 {
			return []write.Edit{write.Items{Key: value.Key, Items: added, ID: expressionID}}
		}
		return nil
	}
	var edits []write.Edit
	present, _ := v.Get(value.Key).(values.Tree)
	for _, label := range slices.Sorted(maps.Keys(w)) {
		// The charts paste the map after a line for the operating system.
		if _, has := present[label]; !has && label != corev1.LabelOSStable {
			edits = append(edits, write.Text{Key: values.Key(value.Key).Child(label), Value: w[label]})
		}
	}
	return edits
}

// expressionsBeyond has a match expression for each label that a list has none for.
func (w selectNodes) expressionsBeyond(present []any) []any {
	var added []any
	for _, label := range slices.Sorted(maps.Keys(w)) {
		item := release.Object{"key": label, "operator": "In", "values": []any{w[label]}}
		if !slices.ContainsFunc(present, func(other any) bool { return expressionID(other) == expressionID(item) }) {
			added = append(added, item)
		}
	}
	return added
}

// expressionID is LABEL=VALUE for an expression that says as much. Records store it.
func expressionID(item any) string {
	allowed := schemas.Path{"values"}.List(item)
	if len(allowed) != 1 || (schemas.Path{"operator"}).Text(item) != "In" {
		return fmt.Sprint(item)
	}
	return fmt.Sprintf("%s=%v", schemas.Path{"key"}.Text(item), allowed[0])
}

func (w selectNodes) Merge(spec release.Object) any {
	own, _ := spec[string(catalog.FieldNodeSelector)].(release.Object)
	merged := release.Object{}
	maps.Copy(merged, own)
	for label, value := range w {
		merged[label] = value
	}
	return merged
}

// unmergeable reports values of the wrong shape, and labels that the chart would render twice.
func (w selectNodes) unmergeable(t *resolve.Target, v *release.Values) []finding.Finding {
	var findings []finding.Finding
	for _, value := range t.Values(catalog.FieldNodeSelector) {
		key, given := values.Key(value.Key), v.GetFilled(value.Key)
		entries, isMap := given.(values.Tree)
		_, isList := given.([]any)
		switch {
		case values.IsEmpty(given) || v.Doubt(key) != nil:
		case value.Expressions && !isList:
			f := v.Finding(schemas.CodeSchemaInvalid, key, "%s is not a list of match expressions", key)
			findings = append(findings, f.Do("write each as - {key: LABEL, operator: In, values: [VALUE]}"))
		case !value.Expressions && !isMap:
			findings = append(findings, v.Finding(schemas.CodeSchemaInvalid, key, "%s is not a map", key).
				Do("write it as LABEL: VALUE"))
		}
		for _, label := range slices.Sorted(maps.Keys(w)) {
			if entry, has := entries[label]; has && entry == nil {
				at := key.Child(label)
				findings = append(findings, conflict(t, v.Locate(at), at.String()+" is null", w.Field()))
			}
		}
	}
	return append(findings, w.repeatedInShards(t, v)...)
}

// repeatedInShards finds the labels that a shard has too. The chart pastes its selector after the common one.
func (w selectNodes) repeatedInShards(t *resolve.Target, v *release.Values) []finding.Finding {
	i := slices.IndexFunc(t.Workloads, func(w catalog.Workload) bool { return w.Shards != "" })
	if i < 0 {
		return nil
	}
	var findings []finding.Finding
	shards, _ := v.GetFilled(t.Workloads[i].Shards).([]any)
	for n, shard := range shards {
		for _, label := range slices.Sorted(maps.Keys(w)) {
			at := schemas.Path{"nodeSelector", label}
			if _, has := at.In(shard); has {
				at = values.Key(t.Workloads[i].Shards).Index(n).Child(at...)
				f := conflict(t, v.Locate(at), at.String()+" would be rendered beside it", w.Field())
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// conflicts finds the pods that rule the labels out, and the value or the patch that makes them.
func (w selectNodes) conflicts(t *resolve.Target, v *release.Values) []finding.Finding {
	rulesOut := func(spec release.Object) bool {
		pod := render.Placement(spec)
		return contradicts(&pod, w)
	}
	var findings []finding.Finding
	manifest := render.Unpatched(t, v.Filled())
	for _, pod := range manifest.Pods(t, v.Filled()) {
		if t.Route(pod.Workload, w.Field()) == schemas.RouteNone || !rulesOut(render.PodSpec(pod.Object)) {
			continue
		}
		at, cause := t.Release.Routes.At, pod.Workload.Name+" is kept to other nodes"
		for _, feed := range pod.Workload.FedBy {
			alone := catalog.Workload{FedBy: []catalog.Feed{feed}}
			if rulesOut(render.PredictSpec(alone, v.Filled())) {
				at, cause = v.Locate(values.Key(feed.Key)), feed.Key+" chooses other nodes"
			}
		}
		findings = append(findings, conflict(t, at, cause, w.Field()))
	}
	for _, untried := range manifest.Untried {
		mentioned := func(label string) bool { return strings.Contains(untried.Patch.Patch.Patch, label) }
		if untried.Placement && slices.ContainsFunc(slices.Collect(maps.Keys(w)), mentioned) {
			const cause = "this patch may choose other nodes by the same label"
			findings = append(findings, conflict(t, untried.Patch.At, cause, w.Field()))
		}
	}
	return findings
}

// Lacks implements Field. A required affinity serves as well as a selector.
func (NodeSelector) Lacks(profile schemas.ProfileSpec, _ catalog.Workload, pod *corev1.PodSpec) bool {
	terms := scheduling.RequiredTerms(pod)
	for label, value := range profile.NodeSelector {
		demands := func(e expression) bool {
			return e.Key == label && e.Operator == corev1.NodeSelectorOpIn && slices.Equal(e.Values, []string{value})
		}
		loose := func(term corev1.NodeSelectorTerm) bool {
			return !selectsNothing(term) && !slices.ContainsFunc(term.MatchExpressions, demands)
		}
		own, has := pod.NodeSelector[label]
		if (!has || own != value) && (len(terms) == 0 || slices.ContainsFunc(terms, loose)) {
			return true
		}
	}
	return false
}

// Admit implements Field. A pod gains the whole selector or none of it, and none if it names its node.
func (NodeSelector) Admit(g grant.Grant, _ catalog.Workload, pod *corev1.PodSpec) []grant.Operation {
	wanted := g.Profile.NodeSelector
	if len(wanted) == 0 || pod.NodeName != "" || contradicts(pod, wanted) {
		return nil
	}
	if len(pod.NodeSelector) == 0 {
		pod.NodeSelector = maps.Clone(wanted)
		return []grant.Operation{{Op: "add", Path: "/spec/nodeSelector", Value: wanted}}
	}
	var patch []grant.Operation
	pod.NodeSelector = maps.Clone(pod.NodeSelector)
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if _, has := pod.NodeSelector[key]; !has {
			pod.NodeSelector[key] = wanted[key]
			path := "/spec/nodeSelector/" + grant.EscapeKey(key)
			patch = append(patch, grant.Operation{Op: "add", Path: path, Value: wanted[key]})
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
	terms := scheduling.RequiredTerms(pod)
	return len(terms) > 0 && !slices.ContainsFunc(terms, func(term corev1.NodeSelectorTerm) bool {
		against := func(e expression) bool { return rulesOut(e, labels) }
		return !selectsNothing(term) && !slices.ContainsFunc(term.MatchExpressions, against)
	})
}

func selectsNothing(term corev1.NodeSelectorTerm) bool {
	return len(term.MatchExpressions)+len(term.MatchFields) == 0
}

// rulesOut takes a comparison of numbers for a contradiction.
func rulesOut(e expression, labels map[string]string) bool {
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
(size(variables.terms) == 0 || variables.terms.exists(term,
  size(term.?matchExpressions.orValue([])) + size(term.?matchFields.orValue([])) > 0 &&
  term.?matchExpressions.orValue([]).all(e,
  !(e.key in variables.labels) || e.operator == "Exists" ||
  e.operator == "In" && variables.labels[e.key] in e.values ||
  e.operator == "NotIn" && !(variables.labels[e.key] in e.values))))`

// Mutation implements Field.
func (NodeSelector) Mutation(g grant.Grant, _ string) cel.Mutation {
	if len(g.Profile.NodeSelector) == 0 {
		return cel.Mutation{}
	}
	return cel.Mutation{
		Variables: []registrationv1.Variable{
			{Name: "labels", Expression: cel.Literal(g.Profile.NodeSelector)},
			{Name: "selector", Expression: "variables.pod.spec.?nodeSelector.orValue({})"},
			{Name: "terms", Expression: "variables.pod.spec.?affinity.?nodeAffinity" +
				".?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])"},
			{Name: "selectorFits", Expression: selectorFits},
		},
		Patch: fmt.Sprintf("!variables.selectorFits ? [] :\n"+
			"size(variables.selector) == 0 ? [%s] :\nvariables.labels.map(key, %s)",
			cel.Add(`"/spec/nodeSelector"`, "variables.labels"),
			cel.Add(`"/spec/nodeSelector/" + jsonpatch.escapeKey(key)`, "variables.labels[key]")),
	}
}
