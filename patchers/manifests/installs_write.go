package manifests

// Writing what the installers have planned. A change to a built object is carried to the
// object as it is written, and then built again as proof.

import (
	"bytes"
	"maps"
	"reflect"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/reversible"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
)

// rewrite is what a written document is to become.
type rewrite struct {
	origin
	given, undone, patched installer.Object
	comments               []*installer.Comments
}

// write replaces the run's edits with those and the installers' together.
func (s *installs) write() error {
	earlier, err := s.edits.Apply()
	if err != nil {
		return err
	}
	current := s.documents.set.With(earlier)
	for {
		changes, err := splice(current, s.gather(current))
		if err != nil {
			return err
		}
		for file, data := range earlier {
			if _, changed := changes[file]; !changed {
				changes[file] = data
			}
		}
		if s.prove(changes) {
			s.edits = &inputs.Edits{}
			for file, data := range changes {
				s.edits.Replace(file, data)
			}
			return nil
		}
	}
}

// gather joins the edits of the lineages that are not held back, by document.
func (s *installs) gather(current *inputs.Set) map[string]rewrite {
	all := map[string]rewrite{}
	for _, k := range s.lineages {
		own := map[string]rewrite{}
		for _, n := range k.installs {
			for _, edit := range n.result.Edits {
				id := s.documents.id(edit.Document)
				w, started := own[id]
				if !started {
					w, started = all[id]
				}
				if !started {
					w = s.startRewrite(current, edit.Document)
				}
				if !w.take(edit, n.result.Comments) {
					cause := "an overlay or another release sets what must be edited in " + edit.Document.File
					k.hold(n, cause, sameBuildsRemedy)
				}
				own[id] = w
			}
		}
		if !k.held {
			maps.Copy(all, own)
		}
	}
	return all
}

func (s *installs) startRewrite(current *inputs.Set, document *installer.Document) rewrite {
	w := rewrite{origin: s.documents.origin(document), given: document.Value}
	if w.object != nil {
		w.given = current.Again(w.object).Value
	} else if file := current.File(w.file.Abs); file != w.file && w.built == nil {
		parsed, _ := yamldoc.ParseValues(file.Data) // an edit is read back before it counts
		w.given = parsed.Tree
	}
	w.undone, w.patched = w.given, w.given
	return w
}

// take is false if the edit does not fit the document as it is written.
func (w *rewrite) take(edit installer.Edit, comments *installer.Comments) bool {
	if w.built != nil && w.object == nil {
		return reflect.DeepEqual(edit.Patched, edit.Document.Value)
	}
	if undone, fits := installer.Carry(w.undone, edit.Document.Value, edit.Undone); fits {
		w.undone = undone
	}
	if comments != nil && comments.Document == edit.Document && comments.Differ() {
		if slices.ContainsFunc(w.comments, comments.Clash) {
			return false
		}
		w.comments = append(slices.Clip(w.comments), comments)
	}
	patched, fits := installer.Carry(w.patched, edit.Document.Value, edit.Patched)
	if fits {
		w.patched = patched
	}
	return fits
}

// splice gives the new data of the files that change, by the files as they were given.
func splice(current *inputs.Set, rewrites map[string]rewrite) (map[*inputs.File][]byte, error) {
	ids, edits := slices.Sorted(maps.Keys(rewrites)), &inputs.Edits{}
	for _, id := range ids {
		switch w := rewrites[id]; {
		case reflect.DeepEqual(w.patched, w.given):
		case w.object != nil:
			edits.Undo(func(e *inputs.Edits) { e.Set(current.Again(w.object), nil, w.undone) })
			edits.Set(current.Again(w.object), nil, w.patched)
		default:
			file := current.File(w.file.Abs)
			parsed, _ := yamldoc.ParseValues(file.Data) // it has been read before
			data, err := reversible.RedoValues(parsed, w.undone, w.patched)
			if err != nil {
				return nil, inputs.Located(file.Path, err)
			}
			edits.Replace(file, stillJSON(file, data))
		}
	}
	edited, err := edits.Apply()
	changes := map[*inputs.File][]byte{}
	for file, data := range edited {
		changes[current.Original(file.Abs)] = data
	}
	for _, id := range ids {
		w := rewrites[id]
		for _, comments := range w.comments {
			data, started := changes[w.file]
			if !started {
				data = current.File(w.file.Abs).Data
			}
			changes[w.file] = comments.Into(data)
		}
	}
	return changes, err
}

// stillJSON is for a .json file that held only {}, which the splicer takes for YAML.
func stillJSON(file *inputs.File, data []byte) []byte {
	before, after, empty := bytes.Cut(file.Data, []byte("{}"))
	if !empty || !installer.IsJSON(file.Path, file.Data) || installer.IsJSON(file.Path, data) {
		return data
	}
	object, _ := yaml.YAMLToJSON(data) // the edit was read back
	return slices.Concat(before, object, after)
}

// prove builds again all that is made of an edited object. It holds back each lineage that does not
// get its plan, and is then false.
func (s *installs) prove(changes map[*inputs.File][]byte) bool {
	var repo *build.Repository
	proved := true
	for _, k := range s.lineages {
		planned, owners := s.plannedBuilds(k)
		for source, n := range owners {
			if repo == nil {
				repo = s.repo.With(changes)
			}
			if b := s.missedBuild(repo, source, planned); b != nil && !k.held {
				k.hold(n, "the build "+b.Name()+" would not get it as planned", sameBuildsRemedy)
				proved = false
			}
		}
	}
	return proved
}

// plannedBuilds has what each built object of a lineage is to become, and a release for each source that changes.
func (s *installs) plannedBuilds(k *lineage) (map[*build.Object]installer.Object, map[*inputs.Object]*install) {
	planned, owners := map[*build.Object]installer.Object{}, map[*inputs.Object]*install{}
	for _, n := range k.installs {
		for _, edit := range n.result.Edits {
			o := s.documents.origin(edit.Document)
			if k.held || o.built == nil || o.built.Build == nil {
				continue
			}
			if planned[o.built] = edit.Patched; !reflect.DeepEqual(edit.Patched, o.built.Value) {
				owners[o.object] = n
			}
		}
	}
	return planned, owners
}

// missedBuild finds one that makes something else of the source than was planned, or changes what had no plan.
func (s *installs) missedBuild(
	repo *build.Repository, source *inputs.Object, planned map[*build.Object]installer.Object,
) *build.Build {
	for _, b := range s.repo.Holders(source.File) {
		if b.Failed() {
			continue
		}
		for _, o := range b.Objects(source.Kind()) {
			want, hasPlan := planned[o]
			if !hasPlan {
				want = o.Value
			}
			again := repo.Again(o)
			if o.Source() == source && (again == nil || again.Build.Failed() || !sameObject(again.Value, want)) {
				return b
			}
		}
	}
	return nil
}

// sameObject takes annotations that are empty for none, as kustomize does.
func sameObject(a, b installer.Object) bool {
	annotations := func(o installer.Object) installer.Object { return inputs.Manifest{Value: o}.Map(atAnnotations...) }
	return reflect.DeepEqual(a["spec"], b["spec"]) && maps.Equal(annotations(a), annotations(b))
}
