package patchers

import (
	corev1 "k8s.io/api/core/v1"
)

// DefaultReleaseNamespaces are those whose releases the service reads, unless told otherwise.
func DefaultReleaseNamespaces() []string {
	return []string{"cattle-system", "cattle-fleet-system", "flux-system"}
}

// Observed says whether pod admission reads the release: not another chart's, nor
// one that Flux installs in another cluster. It needs no References.
func Observed(in Input) bool {
	return newPlanner(in).observed()
}

func (p *planner) observed() bool {
	return !p.remote() && p.identify() && p.product != nil
}

// Observe reads a release as it stands, with no profile and no version. It returns
// the tolerations in its own list, if it is Observed.
func Observe(in Input) (tolerations []corev1.Toleration) {
	p := newPlanner(in)
	if !p.observed() {
		return nil
	}
	p.readLayers()
	for _, t := range union(nil, tolerationsOf(p.get(p.product.Lists[0].Key))) {
		if len(t.Conflicts(nil)) == 0 {
			tolerations = append(tolerations, t.Core())
		}
	}
	return tolerations
}
