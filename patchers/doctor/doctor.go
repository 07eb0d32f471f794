// Package doctor finds, with no I/O of its own, what holds a pod or a node in a
// cluster, and what a drain or a new taint would do.
package doctor

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/patchers/internal/drain"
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

	// Drain names nodes to drain together, and Roll drains the selected ones in
	// turn. With neither, the nodes that are cordoned are rehearsed.
	Drain []string
	Roll  bool
	// Drainer is empty to go by each node: Cluster API for a Machine, or else kubectl.
	Drainer schemas.Drainer
	// Force and DeleteEmptyDirData are the flags that kubectl drain is given.
	Force, DeleteEmptyDirData bool

	Allow schemas.Consent
}

// Diagnosis is the answer.
type Diagnosis struct {
	Findings []schemas.Finding
	Drains   []schemas.DrainReport
	// Nodes and Workloads count what was examined.
	Nodes, Workloads int
}

// examination is what the checks share.
type examination struct {
	*Cluster
	Question
	now       nodeSet
	selected  []*corev1.Node
	workloads []*workload
	admission admission
	drains    []drain.Result
	// oldClusterAPI says that nothing can have a drain skip a pod.
	oldClusterAPI bool
	// owners has the workload of each pod in the drains.
	owners map[ref]*workload
	// reported keeps a later check from giving a second message for one cause.
	reported map[cause]bool
}

// cause is a kind of trouble, with the workload or node that has it.
type cause struct {
	code    schemas.Code
	subject string
}

// checks run in this order, which is that of the findings.
var checks = []func(*examination) []schemas.Finding{
	(*examination).idleOptions,
	(*examination).orphans,
	(*examination).profileSelector,
	(*examination).profileClass,
	(*examination).stranded,
	(*examination).lapsed,
	(*examination).forecast,
	(*examination).returning,
	(*examination).drainHolds,
	(*examination).drainLosses,
	(*examination).lostNodes,
	(*examination).stuckMachines,
	(*examination).missingTaints,
	(*examination).terminatingService,
	(*examination).missingWebhooks,
	(*examination).heldReleases,
	(*examination).features,
	(*examination).upgradeController,
	(*examination).unread,
	(*examination).otherNamespaces,
	(*examination).unmodelled,
}

// ParseTaint reads KEY[=VALUE]:EFFECT, as kubectl taint does.
func ParseTaint(text string) (corev1.Taint, error) {
	return scheduling.ParseTaint(text)
}

// Examine diagnoses the cluster. It fails when the question names no node of it.
func (c *Cluster) Examine(q Question) (Diagnosis, error) {
	e := &examination{Cluster: c, Question: q, now: newNodeSet(c.nodes), reported: map[cause]bool{}}
	if err := e.selectNodes(); err != nil {
		return Diagnosis{}, err
	}
	e.workloads = c.gatherWorkloads()
	e.admission = e.findAdmission()
	e.oldClusterAPI = e.predatesDrainRules()
	e.rehearse()
	findings := []schemas.Finding{}
	for _, check := range checks {
		findings = append(findings, check(e)...)
	}
	return Diagnosis{
		Findings: e.consent(findings), Drains: e.drainReports(), Nodes: len(e.now.all), Workloads: len(e.active()),
	}, nil
}

func (e *examination) selectNodes() error {
	e.selected = slices.DeleteFunc(slices.Clone(e.now.all), func(node *corev1.Node) bool {
		return e.Selector != nil && !e.Selector.Matches(labels.Set(node.Labels))
	})
	if len(e.now.all) == 0 {
		return errors.New("there are no nodes to judge by; a dump must include them")
	}
	if len(e.selected) == 0 {
		return fmt.Errorf("the selector %s selects none of the %d nodes; "+
			"compare it with kubectl get nodes --show-labels", e.Selector, len(e.now.all))
	}
	for _, name := range e.Drain {
		if e.nodes[name] == nil {
			return fmt.Errorf("there is no node %.80q to drain; the nodes are %s",
				name, some(slices.Sorted(maps.Keys(e.nodes))))
		}
	}
	return nil
}

func (e *examination) idleOptions() []schemas.Finding {
	var findings []schemas.Finding
	if len(e.objects) == 0 && len(e.Taints) > 0 {
		findings = append(findings, schemas.CodeOptionIgnored.Finding(
			"there are no pods or workloads to try the taint on; a dump must include them"))
	}
	if e.Registered != nil && len(e.Registered) == 0 {
		findings = append(findings, schemas.CodeOptionIgnored.Finding(
			"the RKE2 configuration sets no node-taint, so there is none to look for; check the path"))
	}
	return findings
}

// consent takes a workload by NAMESPACE/NAME, by its name alone, or by its name in the catalog.
func (e *examination) consent(findings []schemas.Finding) []schemas.Finding {
	inCatalog := map[string]string{}
	for _, w := range e.workloads {
		if w.known != nil {
			inCatalog[w.subject()] = w.known.Name
		}
	}
	for i, f := range findings {
		_, name, _ := strings.Cut(f.Workload, "/")
		for _, subject := range []string{f.Workload, name, inCatalog[f.Workload]} {
			findings[i] = e.Allow.Admit(findings[i], subject)
		}
	}
	return findings
}

// first says whether a cause is yet to be reported, and notes that it now is.
func (e *examination) first(code schemas.Code, subject string) bool {
	known := e.reported[cause{code, subject}]
	e.reported[cause{code, subject}] = true
	return !known
}

// some lists the first few names, so that a large cluster gives short lines.
func some(names []string) string {
	const few = 8
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}
