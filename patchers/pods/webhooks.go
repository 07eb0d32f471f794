package pods

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/cel"
)

//go:generate go run ./internal/gen

// Filter is the part of a webhook's configuration that keeps from it every
// object that Admit would not recognise.
type Filter struct {
	Rules             []registrationv1.RuleWithOperations `json:"rules"`
	NamespaceSelector *metav1.LabelSelector               `json:"namespaceSelector,omitempty"`
	MatchConditions   []registrationv1.MatchCondition     `json:"matchConditions"`
}

// Filters has a filter for each resource that admission edits.
func Filters() map[string]Filter {
	filters := map[string]Filter{}
	for _, k := range kinds {
		filters[k.resource] = k.filter(k.workloads(everyWorkload))
	}
	return filters
}

func (k kind) filter(workloads []catalog.Workload) Filter {
	return Filter{
		Rules: []registrationv1.RuleWithOperations{{
			Operations: []registrationv1.OperationType{registrationv1.Create},
			Rule:       registrationv1.Rule{APIGroups: []string{k.group}, APIVersions: []string{"v1"}, Resources: []string{k.resource}},
		}},
		NamespaceSelector: namespaceSelector(namespaces(workloads)),
		MatchConditions:   []registrationv1.MatchCondition{{Name: "in-catalog", Expression: k.anyOf(workloads)}},
	}
}

// Namespaces lists the system namespaces in which pods are edited and repaired.
func Namespaces() []string {
	return namespaces(kinds[0].workloads(everyWorkload))
}

func everyWorkload(catalog.Workload) bool { return true }

// workloads lists those of the wanted ones that are edited as this kind.
func (k kind) workloads(wanted func(catalog.Workload) bool) []catalog.Workload {
	return slices.DeleteFunc(slices.Clone(catalog.Recognisable()), func(w catalog.Workload) bool {
		return !w.Admissible() || w.MatchedKind() != k.name || !wanted(w)
	})
}

// namespaces is nil when one of the workloads can be in any.
func namespaces(workloads []catalog.Workload) []string {
	var names []string
	for _, w := range workloads {
		if len(w.Match.Namespaces) == 0 {
			return nil
		}
		names = append(names, w.Match.Namespaces...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func namespaceSelector(names []string) *metav1.LabelSelector {
	if len(names) == 0 {
		return nil
	}
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: names},
	}}
}

// anyOf says, in CEL, whether the object is of one of the workloads.
func (k kind) anyOf(workloads []catalog.Workload) string {
	var alternatives []string
	for _, w := range workloads {
		alternative := k.expression(w.Match)
		if !slices.Contains(alternatives, alternative) {
			alternatives = append(alternatives, alternative)
		}
	}
	return cmp.Or(strings.Join(alternatives, " ||\n"), "false")
}

// pod is, in CEL, the object's pod or pod template.
func (k kind) pod() string {
	return "object" + strings.ReplaceAll(k.template, "/", ".")
}

// expression is the match in CEL. It reads absent fields as empty, since an
// error in a condition would skip the webhook.
func (k kind) expression(m *catalog.Match) string {
	pod := k.pod()
	var terms, users []string
	for _, requester := range m.Requesters {
		users = append(users, catalog.User(requester).String())
	}
	if len(m.Namespaces) > 0 {
		terms = append(terms, "request.namespace in "+cel.Literal(m.Namespaces))
	}
	if len(users) > 0 {
		terms = append(terms, fmt.Sprintf("request.userInfo.username.matches(%q)", strings.Join(users, "|")))
	}
	if account := m.ServiceAccount.String(); account != "" {
		terms = append(terms, fmt.Sprintf(`%s.spec.?serviceAccountName.orValue("").matches(%q)`, pod, account))
	}
	if m.GenerateName != "" {
		terms = append(terms, fmt.Sprintf(`%s.metadata.?generateName.orValue("") == %q`, pod, m.GenerateName))
	}
	for _, requirement := range m.Labels.Requirements {
		terms = append(terms, labelTerm(pod, requirement))
	}
	return "(" + strings.Join(terms, " && ") + ")"
}

func labelTerm(pod string, r labels.Requirement) string {
	label := fmt.Sprintf("%s.?metadata.?labels[?%q]", pod, r.Key())
	switch r.Operator() {
	case selection.Exists:
		return label + ".hasValue()"
	case selection.DoesNotExist:
		return "!" + label + ".hasValue()"
	case selection.Equals, selection.In:
		return label + `.orValue("") in ` + cel.Literal(r.ValuesUnsorted())
	default:
		panic(fmt.Sprintf("catalog label %s: operator %s has no translation", r.Key(), r.Operator()))
	}
}
