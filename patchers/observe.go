package patchers

import corev1 "k8s.io/api/core/v1"

// Observe reads a release as it stands, with no profile and no version. It says
// whether the release is ours, and returns the tolerations in its own list.
func Observe(in Input) (tolerations []corev1.Toleration, ours bool) {
	p := newPlanner(in)
	if !p.identify() || p.product == nil {
		return nil, false
	}
	p.readLayers()
	for _, t := range union(nil, tolerationsOf(p.get(p.product.Lists[0].Key))) {
		if len(t.Conflicts(nil)) == 0 {
			tolerations = append(tolerations, t.Core())
		}
	}
	return tolerations, true
}
