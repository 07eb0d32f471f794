package pods

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
)

// drainRule is as much of Cluster API's MachineDrainRule as is needed. It is
// the same in v1beta1 and v1beta2.
type drainRule struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            struct {
		Drain struct {
			Behavior string `json:"behavior"`
		} `json:"drain"`
		Pods []podSelector `json:"pods"`
	} `json:"spec"`
}

type podSelector struct {
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`
	Selector          *metav1.LabelSelector `json:"selector"`
}

// DrainRule returns, as YAML, a MachineDrainRule under which the drain of any
// Machine in the namespace skips system-upgrade-controller and fleet-agent.
// The version is that of Cluster API's group, such as v1beta1.
func DrainRule(namespace, version string) ([]byte, error) {
	rule := drainRule{
		TypeMeta: metav1.TypeMeta{APIVersion: "cluster.x-k8s.io/" + version, Kind: "MachineDrainRule"},
		Metadata: metav1.ObjectMeta{Name: "farrier-skip-rancher-pods", Namespace: namespace},
	}
	rule.Spec.Drain.Behavior = "Skip"
	for _, w := range catalog.Recognisable() {
		if w.Role != catalog.RoleUpgradeController && w.Role != catalog.RoleFleetAgent {
			continue
		}
		selector, err := metav1.ParseToLabelSelector(labels.NewSelector().Add(w.Match.Labels.Requirements...).String())
		if err != nil {
			return nil, err
		}
		rule.Spec.Pods = append(rule.Spec.Pods, podSelector{namespaceSelector(w.Match.Namespaces), selector})
	}
	return yaml.Marshal(rule)
}
