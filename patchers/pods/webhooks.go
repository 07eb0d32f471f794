package pods

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/grant"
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
		var alternatives []string
		for _, m := range k.matches() {
			if alternative := k.expression(m); !slices.Contains(alternatives, alternative) {
				alternatives = append(alternatives, alternative)
			}
		}
		filters[k.resource] = Filter{
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create},
				Rule:       registrationv1.Rule{APIGroups: []string{k.group}, APIVersions: []string{"v1"}, Resources: []string{k.resource}},
			}},
			NamespaceSelector: namespaceSelector(k.namespaces()),
			MatchConditions:   []registrationv1.MatchCondition{{Name: "in-catalog", Expression: strings.Join(alternatives, " ||\n")}},
		}
	}
	return filters
}

// Namespaces lists the system namespaces in which pods are edited and repaired.
func Namespaces() []string {
	return kinds[0].namespaces()
}

func (k kind) matches() []*catalog.Match {
	var matches []*catalog.Match
	for _, w := range catalog.Recognisable() {
		if grant.Reaches(w) && w.MatchedKind() == k.name {
			matches = append(matches, w.Match)
		}
	}
	return matches
}

// namespaces is nil when the kind is edited in any.
func (k kind) namespaces() []string {
	var names []string
	for _, m := range k.matches() {
		if len(m.Namespaces) == 0 {
			return nil
		}
		names = append(names, m.Namespaces...)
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

// expression is the match in CEL. It reads absent fields as empty, since an
// error in a condition would skip the webhook.
func (k kind) expression(m *catalog.Match) string {
	pod := "object" + strings.ReplaceAll(k.template, "/", ".")
	var terms, users []string
	for _, requester := range m.Requesters {
		users = append(users, catalog.User(requester).String())
	}
	if len(m.Namespaces) > 0 {
		terms = append(terms, "request.namespace in "+list(m.Namespaces))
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
		return label + `.orValue("") in ` + list(r.ValuesUnsorted())
	default:
		panic(fmt.Sprintf("catalog label %s: operator %s has no translation", r.Key(), r.Operator()))
	}
}

func list(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
