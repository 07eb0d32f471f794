package build

// Which line sets a field. kustomize keeps no such record, so this reads the
// patches for the last that could. It serves messages, and decides nothing.

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// Place is a line of a file.
type Place struct {
	File *inputs.File
	Line int
}

func placeOf(o *inputs.Object, at schemas.Path) Place {
	return Place{o.File, o.Line(at)}
}

// patch is an entry of a kustomization that changes objects.
type patch struct {
	written any
	// entry is the same, unless it is a bare string.
	entry inputs.Manifest
	// file is nil for a patch that is inline. locate finds a field of the entry, and the first line of its text.
	file      *inputs.File
	locate    func(at schemas.Path) (field Place, text int)
	documents func() []*yamldoc.Document
}

// Locate finds the line that the user would edit to change a field.
func (o *Object) Locate(at schemas.Path) Place {
	place, _ := o.locate(at)
	return place
}

// locate also gives the line on which a string's text starts, or 0.
func (o *Object) locate(at schemas.Path) (place Place, text int) {
	source := o.Source()
	if o.Build != nil && len(at) > 0 && (source == nil || !sameAt(at, o.Value, source.Value)) {
		for _, p := range slices.Backward(o.Build.patches()) {
			if place, sets := p.sets(o, at); sets {
				return place, 0
			}
		}
	}
	if source == nil {
		return Place{File: o.file(), Line: 1}, 0
	}
	return placeOf(source, at), source.BlockLine(at)
}

func sameAt(at schemas.Path, a, b any) bool {
	inA, _ := at.In(a)
	inB, found := at.In(b)
	return found && reflect.DeepEqual(inA, inB)
}

var patchFields = []string{"patchesStrategicMerge", "patches", "patchesJson6902", "replacements", "transformers"}

// patches lists the user's, in about the order in which they apply.
func (b *Build) patches() []patch {
	b.listing.Do(func() {
		for _, f := range b.folders {
			for _, field := range patchFields {
				if f.recipe != nil {
					b.listPatches(f, f.recipe.Manifest, schemas.Path{field}, func(at schemas.Path) (Place, int) {
						return placeOf(f.recipe, at), f.recipe.BlockLine(at)
					})
				}
			}
		}
		if b.kustomization != nil {
			b.listPatches(b.top, b.spec, schemas.Path{"spec", "patches"}, b.kustomization.locate)
		}
	})
	return b.listed
}

// locator gives the place of a field, and the line on which its block of text starts.
type locator func(schemas.Path) (Place, int)

func (b *Build) listPatches(f *folder, owner inputs.Manifest, list schemas.Path, locate locator) {
	for i, entry := range owner.List(list...) {
		fields, _ := entry.(map[string]any)
		p := patch{written: entry, entry: inputs.Manifest{Value: fields}}
		text, name, atText := p.entry.Text("patch"), p.entry.Text("path"), schemas.Path{"patch"}
		if bare := inputs.Text(entry); strings.Contains(bare, "\n") {
			text, atText = bare, nil
		} else if bare != "" {
			name = bare
		}
		if name != "" && f != nil {
			p.file = b.repository.File(f.resolve(name))
		}
		p.locate = func(at schemas.Path) (Place, int) {
			if at == nil {
				at = atText
			}
			return locate(list.Index(i).Child(at...))
		}
		p.documents = sync.OnceValue(func() []*yamldoc.Document {
			if p.file != nil {
				return p.file.Documents()
			}
			return b.repository.documents(text)
		})
		if !strings.HasPrefix(text, ownMark) {
			b.listed = append(b.listed, p)
		}
	}
}

// selects goes by kind and name, under either of the object's names.
func (p patch) selects(o *Object, document any) bool {
	kind, name := p.entry.Text("target", "kind"), p.entry.Text("target", "name")
	if p.entry.Map("target") == nil {
		kind, name = inputs.Text(document, "kind"), regexp.QuoteMeta(inputs.Text(document, "metadata", "name"))
	}
	return selects(kind, name, o)
}

func selects(kind, name string, o *Object) bool {
	return matches(kind, o.Kind()) && (matches(name, o.Name()) || matches(name, o.WrittenName()))
}

// matches matches a whole name, as a target does. An empty pattern matches all.
func matches(pattern, name string) bool {
	if pattern == regexp.QuoteMeta(pattern) {
		return pattern == "" || pattern == name
	}
	matched, _ := regexp.MatchString("^(?:"+pattern+")$", name)
	return matched
}

func (p patch) sets(o *Object, at schemas.Path) (Place, bool) {
	if inEntry, sets := replaces(p.entry.Value, o, at); sets {
		place, _ := p.locate(inEntry)
		return place, true
	}
	for _, document := range slices.Backward(p.documents()) {
		inPatch, sets := replaces(document.Value, o, at)
		if operations, isList := document.Value.([]any); isList && p.selects(o, nil) {
			inPatch, sets = operates(operations, o, at)
		} else if !sets && p.selects(o, document.Value) {
			inPatch, sets = at, merges(document.Value, at)
		}
		if !sets {
			continue
		}
		if p.file != nil {
			return Place{p.file, document.Line(inPatch)}, true
		}
		place, first := p.locate(nil)
		if first > 0 {
			place.Line = first + document.Line(inPatch) - 1
		}
		return place, true
	}
	return Place{}, false
}

// operates finds the last operation of a JSON patch that sets the field, or a list's item.
func operates(operations []any, o *Object, at schemas.Path) (inPatch schemas.Path, sets bool) {
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for i, operation := range slices.Backward(operations) {
		steps := schemas.Path(strings.Split(inputs.Text(operation, "path"), "/")[1:])
		for j, step := range steps {
			steps[j] = unescape.Replace(step)
			if step == "-" {
				steps[j] = strconv.Itoa(len(steps[:j].List(o.Value)) - 1)
			}
		}
		switch operation := (schemas.Path{}).Index(i); {
		case len(steps) == 0:
		case startsWith(at, steps):
			return operation.Child("value").Child(at[len(steps):]...), true
		case startsWith(steps, at) && at.List(o.Value) != nil:
			return operation, true
		}
	}
	return nil, false
}

func startsWith(path, start schemas.Path) bool {
	return len(path) >= len(start) && slices.Equal(path[:len(start)], start)
}

// merges says whether a merge patch has the field, or replaces what holds it.
func merges(document any, at schemas.Path) bool {
	for i := range at {
		value, found := at[:i+1].In(document)
		if _, isMap := value.(map[string]any); !found || !isMap || inputs.Text(value, "$patch") != "" {
			return found
		}
	}
	return false
}

// replaces finds the target of a replacement that writes the field.
func replaces(replacement any, o *Object, at schemas.Path) (schemas.Path, bool) {
	for i, target := range (schemas.Path{"targets"}).List(replacement) {
		for _, field := range (schemas.Path{"fieldPaths"}).List(target) {
			if startsWith(at, strings.Split(inputs.Text(field), ".")) &&
				selects(inputs.Text(target, "select", "kind"), inputs.Text(target, "select", "name"), o) {
				return schemas.Path{"targets"}.Index(i), true
			}
		}
	}
	return nil, false
}
