package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/patchers/internal/drain"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

const (
	// Cluster API puts these on the nodes of its Machines.
	machineAnnotation          = scheduling.MachineAnnotation
	machineNamespaceAnnotation = clusterAPI + "/cluster-namespace"
	machineClusterAnnotation   = clusterAPI + "/cluster-name"

	// These start annotations of a Machine.
	preDrainHook     = "pre-drain.delete.hook.machine." + clusterAPI
	preTerminateHook = "pre-terminate.delete.hook.machine." + clusterAPI
	excludeDraining  = "machine." + clusterAPI + "/exclude-node-draining"
	paused           = clusterAPI + "/paused"
)

// clusterAPIState holds Cluster API's objects, by namespace and name.
type clusterAPIState struct {
	machines map[ref]*machine
	// byNode holds them by their nodes' names, which the clusters of one management cluster may share.
	byNode   map[string][]*machine
	clusters map[ref]labels.Set
	rules    map[ref]*drainRule
}

type machine struct {
	ref
	cluster, node, providerID string
	labels                    labels.Set
	// annotations are the keys alone, in order.
	annotations []string
	finalizers  []string
	deleted     time.Time
	conditions  []condition
}

func (c *Cluster) addMachine(h *header, parsed map[string]any) error {
	var older, newer struct {
		Conditions []condition `json:"conditions"`
	}
	annotations, _ := schemas.Path{"metadata", "annotations"}.In(parsed)
	keys, _ := annotations.(map[string]any)
	// v1beta1 keeps the newer conditions apart.
	err := cmp.Or(
		decode(parsed, schemas.Path{"status"}, &older), decode(parsed, schemas.Path{"status", "v1beta2"}, &newer))
	m := &machine{
		ref: ref{"Machine", h.Namespace, h.Name}, labels: h.Labels, annotations: slices.Sorted(maps.Keys(keys)),
		cluster: text(parsed, "spec", "clusterName"), providerID: text(parsed, "spec", "providerID"),
		node: text(parsed, "status", "nodeRef", "name"), finalizers: h.Finalizers, deleted: h.DeletionTimestamp.Time,
		conditions: slices.Concat(newer.Conditions, older.Conditions),
	}
	put(&c.clusterAPI.machines, m.ref, m)
	put(&c.clusterAPI.byNode, m.node, append(c.clusterAPI.byNode[m.node], m))
	return err
}

func (c *Cluster) addMachineCluster(h *header, _ map[string]any) error {
	put(&c.clusterAPI.clusters, ref{namespace: h.Namespace, name: h.Name}, h.Labels)
	return nil
}

// machineOf is nil if the node's Machine is not in the input.
func (s clusterAPIState) machineOf(node *corev1.Node) *machine {
	name := ref{"Machine", node.Annotations[machineNamespaceAnnotation], node.Annotations[machineAnnotation]}
	if m := s.machines[name]; m != nil {
		return m
	}
	for _, m := range s.byNode[node.Name] {
		if m.providerID == node.Spec.ProviderID || m.providerID == "" {
			return m
		}
	}
	return nil
}

func (s clusterAPIState) manages(node *corev1.Node) bool {
	return node.Annotations[machineAnnotation] != "" || s.machineOf(node) != nil
}

// stuckMachines finds the Machines that are being deleted, and says what each waits for.
func (e *examination) stuckMachines() []schemas.Finding {
	var findings []schemas.Finding
	for _, name := range slices.SortedFunc(maps.Keys(e.clusterAPI.machines), ref.compare) {
		m := e.clusterAPI.machines[name]
		if m.deleted.IsZero() {
			continue
		}
		says := ""
		if c := m.deletionCondition(); c.Type != "" {
			says = fmt.Sprintf(" Its condition %s says: %s", c.Type, quote(c))
			if c.Reason != "" && c.Message != "" {
				says += " (" + c.Reason + ")"
			}
		}
		f := schemas.CodeStuckDeleting.Finding("%s has been deleting since %s.%s %s",
			m.ref, m.deleted.UTC().Format(time.RFC3339), says, m.remedy())
		f.Workload = m.subject()
		if !drain.Overdue(m.deleted, e.Time) && !m.deleted.After(e.Time) {
			f.Severity = schemas.SeverityWarning
		}
		findings = append(findings, f)
	}
	return findings
}

// deletionCondition is the zero condition if none tells of the deletion.
func (m *machine) deletionCondition() condition {
	if c := findCondition(m.conditions, "Deleting"); c.Status == corev1.ConditionTrue {
		return c
	}
	for _, name := range []string{
		"PreDrainDeleteHookSucceeded", "DrainingSucceeded", "VolumeDetachSucceeded",
		"PreTerminateDeleteHookSucceeded", "InfrastructureReady",
	} {
		if c := findCondition(m.conditions, name); c.Status == corev1.ConditionFalse {
			return c
		}
	}
	return condition{}
}

func (m *machine) annotated(prefix string) []string {
	return slices.DeleteFunc(slices.Clone(m.annotations), func(key string) bool {
		return !strings.HasPrefix(key, prefix)
	})
}

// remedy follows the steps of a deletion. A pre-terminate hook is there from the
// start, and holds nothing until the drain is over.
func (m *machine) remedy() string {
	const hookRemedy = "It waits for the hook %s. See why the hook's controller has not lifted it. " +
		"Remove the annotation yourself only if that controller is gone, as its work is then left undone."
	const readLogs = "Look at the logs of Cluster API and of its infrastructure provider."
	c := m.deletionCondition()
	step := c.Type + c.Reason
	switch {
	case len(m.annotated(paused)) > 0:
		return "It is paused: remove its annotation " + paused + "."
	case len(m.annotated(preDrainHook)) > 0:
		return fmt.Sprintf(hookRemedy, some(m.annotated(preDrainHook)))
	case strings.Contains(step, "Draining") && validName(m.node):
		return "See what holds its drain by running, against its own cluster: farrier doctor --drain " + m.node
	case strings.Contains(step, "VolumeDetach"):
		return "See which of its cluster's VolumeAttachments name the node, and why their driver does not detach them."
	case len(m.annotated(preTerminateHook)) > 0:
		return fmt.Sprintf(hookRemedy, some(m.annotated(preTerminateHook)))
	case len(m.finalizers) > 0:
		return fmt.Sprintf("Its finalizers are %s. %s", some(m.finalizers), readLogs)
	}
	return readLogs
}
