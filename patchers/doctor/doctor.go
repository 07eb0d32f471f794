// Package doctor finds, with no I/O of its own, what is stranded in a cluster,
// what blocks a drain, and what a new taint would strand.
package doctor

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// Question is what to ask beyond the cluster's present state.
type Question struct {
	// Taints are about to be put on the selected nodes.
	Taints []corev1.Taint
	// Registered are the taints that the selected nodes should have already.
	// It is nil when that is not asked.
	Registered []corev1.Taint
	// Selector selects nodes. Nil selects them all.
	Selector labels.Selector
}

// Diagnosis is the answer.
type Diagnosis struct {
	Findings []schemas.Finding
	// Nodes and Workloads count what was examined.
	Nodes, Workloads int
}

// ParseTaint reads KEY[=VALUE]:EFFECT, as kubectl taint does.
func ParseTaint(text string) (corev1.Taint, error) {
	return scheduling.ParseTaint(text)
}

// Examine diagnoses the cluster. It fails when there is no node to judge by.
func (c *Cluster) Examine(q Question) (Diagnosis, error) {
	now := newNodeSet(c.nodes)
	selected := slices.DeleteFunc(slices.Clone(now.all), func(node *corev1.Node) bool {
		return q.Selector != nil && !q.Selector.Matches(labels.Set(node.Labels))
	})
	if len(now.all) == 0 {
		return Diagnosis{}, errors.New("there are no nodes to judge by; a dump must include them")
	} else if len(selected) == 0 {
		return Diagnosis{}, fmt.Errorf("the selector %s selects none of the %d nodes; compare it with kubectl get nodes --show-labels", q.Selector, len(now.all))
	}
	workloads := c.workloads()
	findings := []schemas.Finding{}
	if len(c.objects) == 0 && len(q.Taints) > 0 {
		findings = append(findings, schemas.CodeOptionIgnored.Finding("there are no pods or workloads to try the taint on; a dump must include them"))
	}
	if q.Registered != nil && len(q.Registered) == 0 {
		findings = append(findings, schemas.CodeOptionIgnored.Finding("the RKE2 configuration sets no node-taint, so there is none to look for; check the path"))
	}
	var placed []*workload
	for _, w := range workloads {
		if finding, is := w.stranded(now, c.runsPodAdmission); is {
			findings = append(findings, finding)
		} else {
			placed = append(placed, w)
		}
	}
	if len(q.Taints) > 0 {
		findings = append(findings, newForecast(now, selected, q.Taints, c.runsPodAdmission).findings(placed)...)
	}
	for _, w := range workloads {
		if finding, is := w.blocksDrain(now); is {
			findings = append(findings, finding)
		}
	}
	findings = append(findings, missingTaints(q, selected)...)
	findings = append(findings, c.upgradeController(workloads)...)
	return Diagnosis{Findings: findings, Nodes: len(now.all), Workloads: len(workloads)}, nil
}

// nodeSet holds nodes in the order of their names.
type nodeSet struct {
	all    []*corev1.Node
	byName map[string]*corev1.Node
}

func newNodeSet(byName map[string]*corev1.Node) nodeSet {
	set := nodeSet{byName: byName}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		set.all = append(set.all, byName[name])
	}
	return set
}

// some lists the first few names, so that a large cluster gives short lines.
func some(names []string) string {
	const few = 8
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}
