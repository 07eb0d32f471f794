package manifests

import (
	"iter"
	"maps"

	"github.com/farrier-io/farrier/patchers/internal/budget"
)

// loadWithin is load for a request that may have a MaxMemory.
func loadWithin(request Request) (*repository, error) {
	if request.MaxMemory == 0 {
		return load(request)
	}
	left := budget.Budget(request.MaxMemory)
	for _, file := range request.Files {
		left.Parse(string(file.Data))
	}
	if err := left.Err(); err != nil {
		return nil, err
	}
	r, err := load(request)
	if err != nil {
		return nil, err
	}
	for _, f := range r.files {
		if f.yaml != nil {
			left.Reread(f.yaml)
		}
	}
	profiles, overlays := append(r.profilesNear(""), r.Profile), r.overlayTrials()
	for _, release := range r.releases {
		before := left
		left.Apply(profiles...)
		left.Plan(release.value)
		for _, entry := range release.list("spec", "valuesFrom") {
			for _, d := range r.resolve(release, entry) {
				if err := left.Err(); err != nil {
					return nil, err
				}
				left.Plan(string(d.Data))
				if target := text(entry, "targetPath"); target != "" {
					left.Assign(target + "=" + string(d.Data))
				}
			}
		}
		// It may be planned again under each overlay, and with each rival.
		if left -= (before - left) * budget.Budget(overlays+r.rivalsOf(release)); left.Err() != nil {
			break
		}
	}
	return r, left.Err()
}

// overlayTrials is the most plans that the overlays can take for one release.
func (r *repository) overlayTrials() int {
	steps, reuses, rivals := len(r.kustomizations), 1, 1
	for _, kustomization := range r.kustomizations {
		steps += len(r.overlays[kustomization])
		reuses += min(len(kustomization.list("components")), 1)
	}
	if r.overlaysMention("valuesFrom") {
		for _, names := range []iter.Seq[[2]string]{maps.Keys(r.named), maps.Keys(r.generated)} {
			for name := range names {
				rivals += len(r.named[name]) + len(r.generated[name]) - 1
			}
		}
	}
	return steps * reuses * rivals
}

func (r *repository) rivalsOf(release *object) (n int) {
	for _, entry := range release.list(atValuesFrom...) {
		if found := len(r.providers(entry)); found > 1 {
			n += found
		}
	}
	return n
}
