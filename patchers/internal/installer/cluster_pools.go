package installer

// A provisioned cluster's nodes follow from its machine pools: Rancher gives each
// the pool's labels and taints, and those of its roles.

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	sigsjson "sigs.k8s.io/json"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

var atPools = schemas.Path{"spec", "rkeConfig", "machinePools"}

// pool has the fields of a machine pool that show on its nodes.
type pool struct {
	Etcd         bool              `json:"etcdRole"`
	ControlPlane bool              `json:"controlPlaneRole"`
	Worker       bool              `json:"workerRole"`
	OS           string            `json:"machineOS"`
	Labels       map[string]string `json:"labels"`
	Taints       []corev1.Taint    `json:"taints"`
	Quantity     *int              `json:"quantity"`
	MaxSize      int               `json:"autoscalingMaxSize"`
}

// poolNodes gives one node for each pool that can have any. The object's variables are filled in.
// If only a pool's size is not known, it gives the nodes that there may be, and that doubt.
func poolNodes(cluster Object) (nodes []*corev1.Node, doubt *finding.Obstacle) {
	if variables.Unknown(atPools.Text(cluster)) {
		return nil, new(release.UnknownVariable(atPools.String()))
	}
	k3s := strings.Contains(schemas.Path{"spec", "kubernetesVersion"}.Text(cluster), "k3s")
	for i, entry := range atPools.List(cluster) {
		for _, size := range []schemas.Path{{"quantity"}, {"autoscalingMaxSize"}} {
			if variables.Unknown(size.Text(entry)) {
				entry = size.With(entry.(Object), 1)
				doubt = new(release.UnknownVariable(atPools.Index(i).Child(size...).String()))
			}
		}
		var p pool
		encoded, _ := json.Marshal(entry) // what was parsed always encodes
		err := sigsjson.UnmarshalCaseSensitivePreserveInts(encoded, &p)
		labels, _ := schemas.Path{"labels"}.In(entry)
		taints, _ := schemas.Path{"taints"}.In(entry)
		switch {
		case variables.AnyUnknown([]any{labels, taints, p.OS}), err != nil && variables.AnyUnknown(entry):
			return nil, new(release.UnknownVariable(atPools.Index(i).String()))
		case err != nil:
			cause := atPools.Index(i).String() + " has a field of the wrong type"
			return nil, new(finding.Because(cause, finding.Do("correct it")))
		case p.Quantity == nil || *p.Quantity > 0 || p.MaxSize > 0:
			nodes = append(nodes, p.node(k3s))
		}
	}
	return nodes, doubt
}

func (p pool) node(k3s bool) *corev1.Node {
	os := cmp.Or(p.OS, string(corev1.Linux))
	labels := map[string]string{corev1.LabelOSStable: os, "beta." + corev1.LabelOSStable: os, "cattle.io/os": os}
	roles := map[string]bool{
		scheduling.RoleEtcd: p.Etcd, scheduling.RoleControlPlane: p.ControlPlane, scheduling.RoleWorker: p.Worker,
	}
	for label, has := range roles {
		if has {
			labels[label] = "true"
		}
	}
	maps.Copy(labels, p.Labels)
	taints := p.Taints
	if p.Etcd && !p.Worker && (!k3s || !p.ControlPlane) {
		taints = append(taints, corev1.Taint{Key: scheduling.RoleEtcd, Effect: corev1.TaintEffectNoExecute})
	}
	if p.ControlPlane && !p.Worker {
		taints = append(taints, corev1.Taint{Key: scheduling.RoleControlPlane, Effect: corev1.TaintEffectNoSchedule})
	}
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.NodeSpec{Taints: taints}}
}
