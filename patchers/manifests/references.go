package manifests

import (
	"cmp"
	"encoding/base64"
	"reflect"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// datum is where a valuesFrom entry's data is kept: a key of an object, or a
// whole file that kustomize makes an object of.
type datum struct {
	object *object
	key    string
	whole  *File
}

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

// provider is a ConfigMap or Secret, written out or generated.
type provider interface {
	place() (path, namespace string)
	provide(r *repository, key string) (*datum, patchers.Reference)
}

// resolve reads a valuesFrom entry. It stays unread when there are rivals.
func (r *repository) resolve(release *object, entry any) (*datum, patchers.Reference) {
	name := [2]string{text(entry, "kind"), text(entry, "name")}
	var candidates []provider
	for _, o := range r.named[name] {
		candidates = append(candidates, o)
	}
	for _, g := range r.generated[name] {
		candidates = append(candidates, g)
	}
	found := nearest(release, release.namespace(), candidates, provider.place)
	var paths []string
	for _, candidate := range found[:min(len(found), 3)] {
		path, _ := candidate.place()
		paths = append(paths, path)
	}
	switch {
	case len(found) == 0:
		return nil, patchers.Reference{}
	case len(found) > 1:
		return nil, patchers.Reference{Obstacle: "is defined more than once, as in " + strings.Join(paths, " and ") + "; pass only this release's"}
	case r.isAnothers(release, paths[0]):
		return nil, patchers.Reference{Obstacle: "the one in " + paths[0] + " is another release's; pass the file that holds this one's"}
	}
	return found[0].provide(r, schemas.ValuesReference{ValuesKey: text(entry, "valuesKey")}.Key())
}

func (o *object) provide(_ *repository, key string) (*datum, patchers.Reference) {
	at := schemas.Path{"stringData", key}
	value, found := at.In(o.value)
	if !found {
		at[0] = "data"
		value, found = at.In(o.value)
	}
	content, isString := value.(string)
	switch {
	case patchers.Encrypted(o.value), found && !isString:
		return nil, patchers.Reference{}
	case !found:
		return nil, patchers.Reference{State: patchers.Missing}
	}
	reference := patchers.Reference{State: patchers.Read, Data: []byte(content), File: o.file.Path}
	if o.kind() == "Secret" && at[0] == "data" {
		var err error
		if reference.Data, err = base64.StdEncoding.DecodeString(content); err != nil {
			return nil, patchers.Reference{}
		}
	} else {
		reference.FirstLine = o.file.yaml.Documents[o.document].BlockLine(o.at.Child(at...))
	}
	return &datum{object: o, key: key}, unlessEncrypted(reference)
}

// unlessEncrypted makes data that SOPS has encrypted on its own count as unread.
func unlessEncrypted(reference patchers.Reference) patchers.Reference {
	if holdsAny(reference.Data, "ENC[AES256_GCM,") {
		return patchers.Reference{}
	}
	return reference
}
