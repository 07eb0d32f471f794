package manifests

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/farrier-io/farrier/schemas"
)

// closeness counts what two paths share. A repository often holds one name once
// for each cluster, and the nearest is the one that a release means.
func closeness(a, b string) int {
	shared := strings.Count(sharedFolder(a, b), "/")
	if a == b {
		return 2*shared + 2
	}
	// Of two that share as much, one on the way up beats one down a side branch.
	if strings.Count(b, "/") == shared {
		return 2*shared + 1
	}
	return 2 * shared
}

// sharedFolder is the deepest that holds both paths, with its last slash.
func sharedFolder(a, b string) string {
	end := 0
	for i := 0; i < len(a) && i < len(b) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			end = i + 1
		}
	}
	return a[:end]
}

func (r *repository) findHomes() {
	for _, release := range r.releases {
		for i, c := range release.file.Path {
			if c == '/' && !r.isOverlay(release) {
				r.homes[[2]string{release.name(), release.file.Path[:i]}] = true
			}
		}
	}
}

// isAnothers says whether the path is in a side branch that has its own release
// of that name, and so belongs to another cluster.
func (r *repository) isAnothers(release *object, path string) bool {
	shared := sharedFolder(release.file.Path, path)
	branch, _, below := strings.Cut(path[len(shared):], "/")
	return below && r.homes[[2]string{release.name(), shared + branch}]
}

// nearest returns the candidates in the namespace that are closest to the
// release. A namespace that is absent matches any: kustomize may set it.
func nearest[T any](release *object, namespace string, candidates []T, place func(T) (path, namespace string)) []T {
	var found []T
	best := -1
	for _, candidate := range candidates {
		path, in := place(candidate)
		if in != namespace && in != "" && namespace != "" {
			continue
		}
		if score := closeness(release.file.Path, path); score > best {
			found, best = []T{candidate}, score
		} else if score == best {
			found = append(found, candidate)
		}
	}
	return found
}

func (o *object) place() (path, namespace string) {
	return o.file.Path, o.namespace()
}

// sourceOf finds the release's chart source, unless rivals disagree.
func (r *repository) sourceOf(release *object) *object {
	at := schemas.Path{"spec", "chartRef"}
	if _, has := at.In(release.value); !has {
		at = schemas.Path{"spec", "chart", "spec", "sourceRef"}
	}
	reference, _ := at.In(release.value)
	candidates := r.named[[2]string{text(reference, "kind"), text(reference, "name")}]
	found := nearest(release, cmp.Or(text(reference, "namespace"), release.namespace()), candidates, (*object).place)
	for _, rival := range found {
		if !reflect.DeepEqual(rival.value["spec"], found[0].value["spec"]) {
			return nil
		}
	}
	if len(found) == 0 {
		return nil
	}
	return found[0]
}
