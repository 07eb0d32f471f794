package patchers

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/schemas"
)

// Observe reads a release as it stands, with no profile and no version. It returns
// the tolerations in its own list, for pod admission: none for another chart's
// release, or for one that Flux installs in another cluster.
func Observe(in Input) (tolerations []corev1.Toleration) {
	p := newPlanner(in)
	if remote, _ := (schemas.Path{"spec", "kubeConfig"}).In(in.Release); remote != nil || !p.identify() || p.product == nil {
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
