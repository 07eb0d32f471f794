package doctor

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/drain"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// drainRule is the spec of a MachineDrainRule, which is the same in every version.
type drainRule struct {
	Drain struct {
		Behavior drain.Behavior `json:"behavior"`
	} `json:"drain"`
	Machines []machineSelector `json:"machines"`
	Pods     []struct {
		Selector          *metav1.LabelSelector `json:"selector"`
		NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`
	} `json:"pods"`
}

type machineSelector struct {
	Selector        *metav1.LabelSelector `json:"selector"`
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector"`
}

func (c *Cluster) addDrainRule(h *header, parsed map[string]any) error {
	rule := &drainRule{}
	put(&c.clusterAPI.rules, ref{namespace: h.Namespace, name: h.Name}, rule)
	return decode(parsed, schemas.Path{"spec"}, rule)
}

// rancherMachineLabel is on the nodes of the Machines that Rancher's own Cluster API runs.
const rancherMachineLabel = "rke.cattle.io/machine"

// firstRuleAPI came with the drain label.
var firstRuleAPI = catalog.DrainRuleAPIs[len(catalog.DrainRuleAPIs)-1]

// predatesDrainRules says whether the nodes belong to a Rancher whose Cluster API has neither
// the rules nor the drain label. The cluster agent has that Rancher's version.
func (e *examination) predatesDrainRules() bool {
	agent := e.rancher.agent
	return agent != nil && agent.version.Compare(firstRuleAPI.Rancher) < 0 && len(e.clusterAPI.rules) == 0 &&
		slices.ContainsFunc(e.now.all, func(n *corev1.Node) bool { return n.Labels[rancherMachineLabel] != "" })
}

// target says how a node is drained.
func (e *examination) target(node *corev1.Node) drain.Target {
	state := e.clusterAPI
	t := drain.Target{Node: node.Name, Drainer: e.Drainer, Force: e.Force, DeleteEmptyDirData: e.DeleteEmptyDirData}
	if t.Drainer == "" && state.manages(node) {
		t.Drainer = schemas.DrainerClusterAPI
	} else if t.Drainer == "" {
		t.Drainer = schemas.DrainerKubectl
	}
	t.IgnoresLabel = e.oldClusterAPI
	m := state.machineOf(node)
	cluster := ref{
		namespace: node.Annotations[machineNamespaceAnnotation], name: node.Annotations[machineClusterAnnotation],
	}
	if m != nil {
		cluster, t.Excluded = ref{namespace: m.namespace, name: m.cluster}, len(m.annotated(excludeDraining)) > 0
	}
	for _, name := range slices.SortedFunc(maps.Keys(state.rules), ref.compare) {
		// With nothing to say where its Machine is, the rules that were given are taken to be for it.
		inScope := cluster.namespace == "" || cluster.namespace == name.namespace
		if rule := state.rules[name]; inScope && state.selectsMachine(rule, m, cluster) {
			t.Rules = append(t.Rules, rule.forPods(name.name))
		}
	}
	return t
}

// selectsMachine is false where it would take the labels of an object that is not in the input.
func (s clusterAPIState) selectsMachine(rule *drainRule, m *machine, cluster ref) bool {
	clusterLabels, clusterRead := s.clusters[cluster]
	return len(rule.Machines) == 0 || slices.ContainsFunc(rule.Machines, func(one machineSelector) bool {
		forMachines, forClusters := ruleSelector(one.Selector), ruleSelector(one.ClusterSelector)
		return (forMachines.Empty() || m != nil && forMachines.Matches(m.labels)) &&
			(forClusters.Empty() || clusterRead && forClusters.Matches(clusterLabels))
	})
}

func (r *drainRule) forPods(name string) drain.Rule {
	rule := drain.Rule{Name: name, Behavior: r.Drain.Behavior}
	for _, pods := range r.Pods {
		rule.Pods = append(rule.Pods, drain.PodSelector{
			Labels: ruleSelector(pods.Selector), Namespace: ruleSelector(pods.NamespaceSelector),
		})
	}
	return rule
}

// ruleSelector reads a selector as Cluster API does, for which an absent one selects everything.
func ruleSelector(selector *metav1.LabelSelector) labels.Selector {
	if selector == nil {
		return labels.Everything()
	}
	return scheduling.Selector(selector)
}

// missesClusterAPI says whether a node is a Machine, Cluster API drains one, or a rule selects by that kind.
func (e *examination) missesClusterAPI(kind string) bool {
	for _, rule := range e.clusterAPI.rules {
		for _, one := range rule.Machines {
			if kind == "Machine" && !ruleSelector(one.Selector).Empty() ||
				kind == "Cluster" && !ruleSelector(one.ClusterSelector).Empty() {
				return true
			}
		}
	}
	byClusterAPI := func(r drain.Result) bool { return r.Drainer == schemas.DrainerClusterAPI }
	return kind == "Machine" && slices.ContainsFunc(e.now.all, e.clusterAPI.manages) ||
		kind != "Cluster" && slices.ContainsFunc(e.drains, byClusterAPI)
}
