// Package write carries edits out on a release's layers, records them, and takes
// them back. Each kind of edit has a file, with its inverse.
package write

import (
	"errors"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// Edit is one change to a release's values.
type Edit interface {
	// Apply makes the change, and notes in the draft's record what its inverse needs.
	Apply(*Draft)
}

// Draft is a release's values while edits are made or taken back.
type Draft struct {
	// Values are as they stand now, and Given as they came.
	Values, Given *release.Values
	// Earlier is the record that the release came with, and Record the new one.
	Earlier, Record Record
	// Written lists the keys that the edits have written.
	Written  []string
	Findings []finding.Finding

	release *release.Release
	// filled has the layer of each placeholder that the edits have filled.
	filled map[string]int
	// secret are the keys of the supplement that hold some of a Secret.
	secret   []schemas.Path
	refusals map[string]refusal
}

// NewDraft composes the release's values. With ignore, or if the record says so,
// layers that are secret or unread do not keep a key from being written.
func NewDraft(r *release.Release, earlier Record, ignore bool) *Draft {
	layers := slices.Clone(r.Layers)
	for i, layer := range layers {
		layers[i].Ignored = r.Mode == release.InGit && (ignore || slices.Contains(earlier.Ignored, layer.Name))
	}
	d := &Draft{
		Earlier:  earlier,
		Record:   newRecord(),
		release:  r,
		filled:   map[string]int{},
		refusals: map[string]refusal{},
	}
	d.compose(layers)
	d.Given = d.Values
	return d
}

func (d *Draft) compose(layers []release.Layer) {
	composed, err := release.Compose(layers, d.release.Home)
	if err == nil {
		d.Values = composed
		return
	}
	assignment := layers[slices.IndexFunc(layers, release.Layer.Assigns)]
	f := finding.New(schemas.CodeSchemaInvalid, assignment.Declared, "an entry clashes with the other values: %v", err)
	d.Report(f.Do("correct the path"))
}

// Report adds a finding.
func (d *Draft) Report(f finding.Finding) {
	d.Findings = append(d.Findings, f)
}

// Put sets a key in one layer, and records nothing.
func (d *Draft) Put(layer int, key schemas.Path, value any) {
	tree, err := values.Set(d.Values.Layers[layer].Tree, key, value)
	d.replace(layer, key, tree, err)
}

func (d *Draft) delete(layer int, key schemas.Path) {
	tree, err := values.Delete(d.Values.Layers[layer].Tree, key)
	d.replace(layer, key, tree, err)
}

func (d *Draft) replace(layer int, key schemas.Path, tree values.Tree, err error) {
	layers := slices.Clone(d.Values.Layers)
	changed := &layers[layer]
	changed.Tree = tree
	if err == nil && changed.Assigns() {
		text, _ := tree[changed.Reference.TargetPath].(string)
		changed.Layer, err = values.Retargeted(changed.Reference, text)
	}
	if err != nil {
		f := d.Values.Finding(schemas.CodeEditFailed, key, "%s cannot be written: %v", key[0], err)
		d.Report(f.Do("write it as a plain YAML map"))
		return
	}
	d.compose(layers)
}

// Write makes the value the key's effective one, and records where it went and what placeholder stood there.
func (d *Draft) Write(dotted string, value any) {
	d.WriteAt(values.Key(dotted), value)
}

// WriteAt is Write for a key whose steps may have dots in them.
func (d *Draft) WriteAt(key schemas.Path, value any) {
	layer, ok := d.claim(key)
	if !ok {
		return
	}
	d.notePlaceholder(layer, key)
	faults := len(d.Findings)
	d.Put(layer, key, d.unassigned(layer, key, value))
	effective, _ := values.Get(d.Values.Typed, key)
	if len(d.Findings) == faults && !yamldoc.Equal(effective, value) {
		overruled := finding.Because("changes it afterwards", finding.Do("move that value out of it"))
		d.unresolved(d.Values.Layers[max(d.Values.Owner(key), 0)], key, overruled)
	}
}

// notePlaceholder records the one at a key, or at its nearest ancestor that exists.
func (d *Draft) notePlaceholder(layer int, key schemas.Path) {
	for depth := len(key); depth > 0; depth-- {
		was, exists := values.Get(d.Values.Layers[layer].Tree, key[:depth])
		if exists && values.IsEmpty(was) {
			d.Record.Was[key[:depth].String()], d.filled[key[:depth].String()] = was, layer
		}
		if exists {
			break
		}
	}
}

// unassigned returns a list with each item that an assignment has filled in as the layer has it.
func (d *Draft) unassigned(layer int, key schemas.Path, value any) any {
	items, isList := value.([]any)
	if !isList || !slices.ContainsFunc(d.Values.Layers, release.Layer.Assigns) {
		return value
	}
	found, _ := values.Get(d.Values.Layers[layer].Tree, key)
	own, _ := found.([]any)
	found, _ = values.Get(d.Values.Typed, key)
	composed, _ := found.([]any)
	items = slices.Clone(items)
	for i := range min(len(items), len(own), len(composed)) {
		if yamldoc.Equal(items[i], composed[i]) {
			items[i] = own[i]
		}
	}
	return items
}

// Erase makes a string key count as absent.
func (d *Draft) Erase(dotted string) {
	key := values.Key(dotted)
	layer, ok := d.claim(key)
	if !ok {
		return
	}
	// A text that lost its last key would have no place for that key's comments.
	isLast := d.Values.Layers[layer].Parsed != nil && len(d.Values.Layers[layer].Tree) == 1
	if _, exists := values.Get(d.Values.Layers[layer].Tree, key); exists && !isLast {
		d.delete(layer, key)
	}
	if !values.IsEmpty(d.Values.Get(dotted)) { // it is still there, or a weaker layer shows through
		d.Put(layer, key, "")
	}
}

// Finish returns the new text of each layer that is kept as one and has changed, by index.
func (d *Draft) Finish() map[int][]byte {
	d.keepEmbeddedText()
	texts := map[int][]byte{}
	for i, layer := range d.Values.Layers {
		if !layer.Differs(d.Given.Layers[i]) {
			continue
		}
		if layer.Locked != nil {
			lead := layer.Name + " must be edited, but it "
			d.Report(layer.Locked.Finding(schemas.CodeValuesFromUnresolved, layer.Declared, lead))
		}
		if layer.Parsed == nil && !layer.Assigns() {
			continue
		}
		data, err := layer.Data()
		var refusal *yamldoc.Error
		if errors.As(err, &refusal) {
			at := layer.Locate(nil)
			d.Report(finding.New(schemas.CodeEditFailed, at, "at its line %d, %s", refusal.Line, refusal.Problem))
		}
		texts[i] = data
	}
	return texts
}

// keepEmbeddedText edits YAML in a string once, from the text that came, since
// taking a key out and putting it back would move it.
func (d *Draft) keepEmbeddedText() {
	for i, layer := range d.Values.Layers {
		for key, value := range layer.Tree {
			before, _ := d.Given.Layers[i].Tree[key].(string)
			after, _ := value.(string)
			if before == "" || after == "" || before == after {
				continue
			}
			if !strings.ContainsAny(before+after, ":{") { // no map, as with feature flags
				continue
			}
			tree, opens := values.Open(after)
			text, err := values.Retype(before, tree)
			if opens && err == nil {
				d.Put(i, schemas.Path{key}, text)
			}
		}
	}
}

// WithoutSecrets is the draft's values, or those given, with all that came from a Secret redacted.
func (d *Draft) WithoutSecrets(v *release.Values) *release.Values {
	if len(d.secret) == 0 {
		return v.WithoutSecrets()
	}
	layers := slices.Clone(v.Layers)
	supplement := &layers[d.release.Supplement].Tree
	for _, key := range d.secret {
		if value, set := key.In(*supplement); set {
			*supplement = key.With(*supplement, values.Redact(value))
		}
	}
	redacted, _ := release.Compose(layers, d.release.Home) // the shape is as before
	return redacted.WithoutSecrets()
}
