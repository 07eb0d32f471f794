package doctor

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/drain"
	"github.com/farrier-io/farrier/schemas"
)

// boundVolume is what ties the pods of a claim to some nodes.
type boundVolume struct {
	// affinity is nil if any node will do.
	affinity *corev1.NodeSelector
	// oneNode says that it is attached to one node at a time.
	oneNode bool
	// zoned says that only a label ties it to a zone, as before volumes had an affinity.
	zoned bool
}

var zoneLabels = []string{
	corev1.LabelTopologyZone, corev1.LabelTopologyRegion,
	corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion,
}

func (c *Cluster) addVolume(_ *header, parsed map[string]any) error {
	var spec struct {
		NodeAffinity corev1.VolumeNodeAffinity           `json:"nodeAffinity"`
		AccessModes  []corev1.PersistentVolumeAccessMode `json:"accessModes"`
	}
	err := decode(parsed, schemas.Path{"spec"}, &spec)
	// A released volume still names its claim, which may since have been made again.
	if cmp.Or(text(parsed, "status", "phase"), string(corev1.VolumeBound)) == string(corev1.VolumeBound) {
		claim, _ := schemas.Path{"spec", "claimRef"}.In(parsed)
		oneNode := slices.Equal(spec.AccessModes, []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce})
		zoned := spec.NodeAffinity.Required == nil && slices.ContainsFunc(zoneLabels, func(label string) bool {
			return text(parsed, "metadata", "labels", label) != ""
		})
		put(&c.volumes, ref{namespace: text(claim, "namespace"), name: text(claim, "name")},
			boundVolume{spec.NodeAffinity.Required, oneNode, zoned})
	}
	return err
}

// claimants counts, for each claim, the pods that have a node and use it.
func (e *examination) claimants() map[ref]int {
	counts := map[ref]int{}
	for _, w := range e.workloads {
		for _, pod := range w.pods {
			for _, claim := range claims(&pod.spec) {
				if pod.spec.NodeName != "" {
					counts[ref{namespace: pod.namespace, name: claim}]++
				}
			}
		}
	}
	return counts
}

// mount gives a pod of a rehearsal the limits that its volumes set.
func (e *examination) mount(p *drain.Pod, claimants map[ref]int) {
	for _, name := range claims(p.Spec) {
		claim := ref{namespace: p.Namespace, name: name}
		volume, read := e.volumes[claim]
		if volume.affinity != nil {
			p.Volumes = append(p.Volumes, volume.affinity)
		}
		switch {
		case !read:
			p.Unmodelled = "the input lacks the PersistentVolume of one of its claims"
		case volume.zoned:
			p.Unmodelled = "a label ties one of its volumes to a zone"
		case volume.oneNode && claimants[claim] > 1:
			p.Unmodelled = "it shares a ReadWriteOnce volume, which no other node gets until all its pods have left"
		}
	}
}

// claims names each once.
func claims(spec *corev1.PodSpec) []string {
	var names []string
	for _, v := range spec.Volumes {
		if v.PersistentVolumeClaim != nil && !slices.Contains(names, v.PersistentVolumeClaim.ClaimName) {
			names = append(names, v.PersistentVolumeClaim.ClaimName)
		}
	}
	return names
}

func (e *examination) evictsClaims(string) bool {
	return e.anyOutcome(func(o *drain.Outcome) bool { return o.Replaced && len(claims(o.Pod.Spec)) > 0 })
}
