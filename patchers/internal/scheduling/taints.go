// Package scheduling answers, as the scheduler would, where a pod may run.
package scheduling

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	helpers "k8s.io/component-helpers/scheduling/corev1"
)

// Cordon is the taint of a node that is being drained.
var Cordon = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

// Tolerates says whether any of the tolerations matches the taint. The operators
// Gt and Lt count: a cluster without their feature gate stores no pod that has one.
func Tolerates(tolerations []corev1.Toleration, taint corev1.Taint) bool {
	return helpers.TolerationsTolerateTaint(logr.Discard(), tolerations, &taint, true)
}

// ToleratesCordon says whether a pod with the tolerations can return to a
// node that is being drained.
func ToleratesCordon(tolerations ...corev1.Toleration) bool {
	return Tolerates(tolerations, Cordon)
}

// ParseTaint reads KEY[=VALUE]:EFFECT, as kubectl taint does.
func ParseTaint(text string) (corev1.Taint, error) {
	pair, effect, _ := strings.Cut(strings.TrimSpace(text), ":")
	key, value, _ := strings.Cut(pair, "=")
	taint := corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}
	effects := []corev1.TaintEffect{
		corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute,
	}
	switch {
	case strings.Contains(effect, ","):
		return taint, fmt.Errorf("taint %q is a list; give each taint by itself", text)
	case !slices.Contains(effects, taint.Effect):
		return taint, fmt.Errorf("taint %q has no valid effect; "+
			"write KEY[=VALUE]:EFFECT with NoSchedule, PreferNoSchedule or NoExecute", text)
	case len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(value)) > 0:
		return taint, fmt.Errorf("taint %q has a key or value that Kubernetes refuses; "+
			"use the characters of a label", text)
	}
	return taint, nil
}

// TransientPrefixes start the keys of taints that report a node's state or its
// coming removal. Tolerating one keeps pods on nodes that are going away.
var TransientPrefixes = []string{
	"node.kubernetes.io/",
	"node.cloudprovider.kubernetes.io/",
	"node.cluster.x-k8s.io/",
	"ToBeDeletedByClusterAutoscaler",
	"DeletionCandidateOfClusterAutoscaler",
	"ignore-taint.cluster-autoscaler.kubernetes.io/",
	"startup-taint.cluster-autoscaler.kubernetes.io/",
	"status-taint.cluster-autoscaler.kubernetes.io/",
	"karpenter.sh/",
	"aws-node-termination-handler/",
	"cloud.google.com/impending-node-termination",
	"node.cilium.io/agent-not-ready",
	"ebs.csi.aws.com/agent-not-ready",
	"efs.csi.aws.com/agent-not-ready",
	"cni.istio.io/not-ready",
}

// Transient says whether a taint reports a passing state.
func Transient(taint corev1.Taint) bool {
	return slices.ContainsFunc(TransientPrefixes, func(prefix string) bool {
		return strings.HasPrefix(taint.Key, prefix)
	})
}

// Failure says whether Kubernetes sets the taint on a node that is unwell.
func Failure(taint corev1.Taint) bool {
	return strings.HasPrefix(taint.Key, "node.kubernetes.io/") && taint.Key != Cordon.Key && LiftedBy(taint) == ""
}

// startupTaints maps the start of a key to what lifts that taint from a new node.
var startupTaints = map[string]string{
	"node.cloudprovider.kubernetes.io/uninitialized":  "the cloud controller manager",
	"node.cluster.x-k8s.io/uninitialized":             "Cluster API's machine controller",
	"node.cilium.io/agent-not-ready":                  "Cilium's agent",
	corev1.TaintNodeNetworkUnavailable:                "the network plugin",
	"ebs.csi.aws.com/agent-not-ready":                 "the EBS driver's node agent",
	"efs.csi.aws.com/agent-not-ready":                 "the EFS driver's node agent",
	"cni.istio.io/not-ready":                          "Istio's CNI agent",
	"karpenter.sh/unregistered":                       "Karpenter",
	"startup-taint.cluster-autoscaler.kubernetes.io/": "the node's bootstrap workload",
	"ignore-taint.cluster-autoscaler.kubernetes.io/":  "the node's bootstrap workload",
}

// LiftedBy names what takes a start-up taint off a new node. It is empty for any
// other taint. A node with such a taint is not broken: it waits for that workload.
func LiftedBy(taint corev1.Taint) string {
	for prefix, workload := range startupTaints {
		if strings.HasPrefix(taint.Key, prefix) {
			return workload
		}
	}
	return ""
}

// TolerationFor is the narrowest toleration of a taint.
func TolerationFor(taint corev1.Taint) corev1.Toleration {
	return corev1.Toleration{
		Key: taint.Key, Operator: corev1.TolerationOpEqual, Value: taint.Value, Effect: taint.Effect,
	}
}
