package manifests

import "github.com/farrier-io/farrier/patchers/internal/budget"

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
	profiles := append(r.profilesNear(""), r.Profile)
	for _, release := range r.releases {
		before := left
		left.Apply(profiles...)
		left.Plan(release.value)
		for _, entry := range release.list("spec", "valuesFrom") {
			if err := left.Err(); err != nil {
				return nil, err
			}
			_, reference := r.resolve(release, entry)
			left.Plan(string(reference.Data))
			if target := text(entry, "targetPath"); target != "" {
				left.Assign(target + "=" + string(reference.Data))
			}
		}
		// It may be planned again under each overlay.
		if left -= (before - left) * budget.Budget(r.variantsOf(release)); left.Err() != nil {
			break
		}
	}
	return r, left.Err()
}

func (r *repository) variantsOf(release *object) int {
	n := len(r.overlays)
	for _, entry := range release.list(atValuesFrom...) {
		n += len(r.generated[[2]string{text(entry, "kind"), text(entry, "name")}])
	}
	return n
}
