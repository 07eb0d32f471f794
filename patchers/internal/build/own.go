package build

// Farrier's own patches, for a build that needs something other than its base has.
// Each is the last entry of a list of patches that serves that build alone.

import (
	"cmp"
	"encoding/json"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// ownMark starts each such patch, and an ownRecord ends that line. Users' files
// store both, so every version that was released must stay readable.
const ownMark = "# " + schemas.ManagedAnnotation + " "

type ownRecord struct {
	Version int `json:"v"`
	// For is the namespace and name of the object that the patch serves in the end.
	For string `json:"for"`
	// Was is [] or null, if the list was written so before it had any entry.
	Was json.RawMessage `json:"was,omitempty"`
}

// site is a list of patches in a file.
type site struct {
	owner *inputs.Object
	at    schemas.Path
	// subject is what a patch there changes: the object, or a Flux Kustomization on the way to it.
	subject *Object
}

var (
	atPatches     = schemas.Path{"patches"}
	atFluxPatches = schemas.Path{"spec", "patches"}
	// atLatePatches run after the others, and after the prefix and suffix.
	atLatePatches = schemas.Path{"patchesJson6902"}
)

// sites lists all that may hold a patch for the object, from its own build upwards.
func (o *Object) sites() (sites []site) {
	for subject := o; subject != nil && subject.Build != nil; subject = subject.Build.kustomization {
		b := subject.Build
		for _, f := range b.folders {
			if f.recipe != nil && f.file.Holds(ownMark) {
				sites = append(sites, site{f.recipe, atPatches, subject}, site{f.recipe, atLatePatches, subject})
			}
		}
		if b.kustomization != nil && b.kustomization.Source() != nil {
			sites = append(sites, site{b.kustomization.Source(), atFluxPatches, subject})
		}
	}
	return sites
}

func (o *Object) fullName() string {
	return path.Join(o.Namespace(), o.Name())
}

func recordOf(entry any) (record ownRecord, own bool) {
	line, _, _ := strings.Cut(inputs.Text(entry, "patch"), "\n")
	text, marked := strings.CutPrefix(line, ownMark)
	return record, marked && json.Unmarshal([]byte(text), &record) == nil && record.Version == 1
}

// serves says whether an entry of the site is Farrier's, for the object under its present name or an earlier one.
func (s site) serves(entry any, o *Object) bool {
	record, own := recordOf(entry)
	unescape := func(text string) string { return strings.ReplaceAll(text, "$$", "$") }
	kind, name := inputs.Text(entry, "target", "kind"), unescape(inputs.Text(entry, "target", "name"))
	if !own || kind != s.subject.Kind() || !selects(kind, name, s.subject) && !matches(name, s.subject.patchedName()) {
		return false
	}
	return !slices.ContainsFunc(o.Build.Objects(o.Kind()), func(other *Object) bool {
		return other != o && other.fullName() == unescape(record.For)
	})
}

// OwnPatch finds Farrier's patch for the object.
func (o *Object) OwnPatch() (Place, bool) {
	for _, s := range o.sites() {
		if i := slices.IndexFunc(s.owner.List(s.at...), func(entry any) bool { return s.serves(entry, o) }); i >= 0 {
			return placeOf(s.owner, s.at.Index(i)), true
		}
	}
	return Place{}, false
}

// RemoveOwnPatches takes Farrier's patches for the object out.
func (o *Object) RemoveOwnPatches(edits *inputs.Edits) {
	for _, s := range o.sites() {
		s.remove(edits, func(entry any) bool { return s.serves(entry, o) })
	}
}

// RemoveOwnPatches takes all of Farrier's patches out, those for objects that are gone too.
func (r *Repository) RemoveOwnPatches(edits *inputs.Edits) {
	for _, file := range r.Files {
		if !file.Holds(ownMark) {
			continue
		}
		for _, o := range file.Objects() {
			for _, at := range []schemas.Path{atPatches, atFluxPatches, atLatePatches} {
				site{owner: o, at: at}.remove(edits, isOwn)
			}
		}
	}
}

func (s site) remove(edits *inputs.Edits, unwanted func(entry any) bool) {
	value, _ := edits.Get(s.owner, s.at)
	entries, _ := value.([]any)
	rest := slices.DeleteFunc(slices.Clone(entries), unwanted)
	if len(rest) == len(entries) {
		return
	}
	record, _ := recordOf(entries[0])
	switch {
	case len(rest) > 0, string(record.Was) == "[]":
		edits.Set(s.owner, s.at, rest)
	case string(record.Was) == "null":
		edits.Set(s.owner, s.at, nil)
	default:
		edits.Delete(s.owner, s.at)
	}
}

// AddOwnPatch has the build apply a JSON patch to the object. It is false if no file serves that build alone.
func (o *Object) AddOwnPatch(edits *inputs.Edits, operations []any) bool {
	return o.addPatch(edits, operations, o.fullName())
}

func (o *Object) addPatch(edits *inputs.Edits, operations []any, serves string) bool {
	b := o.Build
	if b == nil {
		return false
	}
	k := b.kustomization
	changesIt := len(usersPatches(b.spec)) > 0 || len(b.components) > 0
	if recipe := b.top.recipe; recipe != nil && len(b.repository.builders[b.top]) == 1 {
		if len(recipe.List(atLatePatches...)) > 0 {
			site{recipe, atLatePatches, o}.add(edits, operations, serves, false)
			return true
		}
		if !changesIt {
			site{recipe, atPatches, o}.add(edits, operations, serves, false)
			return true
		}
	}
	if k == nil || k.Source() == nil {
		return false
	}
	substituted := k.Build != nil && k.Build.kustomization != nil && k.Variables().Knowledge != variables.Off ||
		b.synced && b.Variables().For(k.Value).Knowledge != variables.Off
	if k.writtenForItself() {
		site{k.Source(), atFluxPatches, o}.add(edits, operations, serves, substituted)
		return true
	}
	// Other clusters share the Kustomization, or its parent sets its patches. So the parent adds ours.
	entry := site{at: atFluxPatches, subject: o}.entry(operations, ownRecord{Version: 1, For: serves}, substituted)
	operation := map[string]any{"op": "add", "path": "/spec/patches/-", "value": entry}
	if len(usersPatches(k.Manifest)) == 0 {
		operation = map[string]any{"op": "add", "path": "/spec/patches", "value": []any{entry}}
	}
	return k.addPatch(edits, []any{operation}, serves)
}

func (o *Object) writtenForItself() bool {
	source := o.Source()
	return len(o.repository.Holders(source.File)) <= 1 && source.Map("sops") == nil &&
		slices.EqualFunc(usersPatches(source.Manifest), usersPatches(o.Manifest), reflect.DeepEqual)
}

func usersPatches(kustomization inputs.Manifest) []any {
	return slices.DeleteFunc(slices.Clone(kustomization.List(atFluxPatches...)), isOwn)
}

func isOwn(entry any) bool {
	_, own := recordOf(entry)
	return own
}

func (s site) add(edits *inputs.Edits, operations []any, serves string, substituted bool) {
	record := ownRecord{Version: 1, For: serves}
	value, written := edits.Get(s.owner, s.at)
	entries, _ := value.([]any)
	if written && len(entries) == 0 {
		record.Was, _ = json.Marshal(value)
	} else if written {
		// Whichever of Farrier's patches goes last puts the placeholder back.
		first, _ := recordOf(entries[0])
		record.Was = first.Was
	}
	edits.Set(s.owner, s.at, append(slices.Clone(entries), s.entry(operations, record, substituted)))
}

// entry is a patch for the subject. Where Flux substitutes the list's owner first, $$ keeps a variable a variable.
func (s site) entry(operations []any, record ownRecord, substituted bool) map[string]any {
	escape := func(text string) string {
		if substituted {
			return strings.ReplaceAll(text, "$", "$$")
		}
		return text
	}
	o, name := s.subject, s.subject.patchedName()
	if slices.Equal(s.at, atLatePatches) {
		name = o.Name()
	}
	target := map[string]any{"kind": o.Kind(), "name": escape(regexp.QuoteMeta(name))}
	sharesName := func(other *Object) bool { return other != o && other.Name() == o.Name() }
	if slices.ContainsFunc(o.Build.Objects(o.Kind()), sharesName) {
		target["namespace"] = o.Namespace()
	}
	line, _ := json.Marshal(record)
	text := ownMark + string(line) + "\n" + yamldoc.Marshal(operations)
	return map[string]any{"target": target, "patch": escape(strings.TrimSuffix(text, "\n"))}
}

// patchedName is the object's name when its build's last patches apply, which is before their own prefix and suffix.
func (o *Object) patchedName() string {
	b := o.Build
	var recipe inputs.Manifest
	if b.top != nil && b.top.recipe != nil {
		recipe = b.top.recipe.Manifest
	}
	name := strings.TrimPrefix(o.Name(), cmp.Or(b.spec.Text("spec", "namePrefix"), recipe.Text("namePrefix")))
	return strings.TrimSuffix(name, cmp.Or(b.spec.Text("spec", "nameSuffix"), recipe.Text("nameSuffix")))
}
