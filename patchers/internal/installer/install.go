package installer

// Most installers differ only in where their layers are, and in what order. Each
// lists them in its Read, and Install writes the plan back to those places.

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// InFiles is an installer whose documents are in files.
type InFiles interface {
	Installer
	State() *Install
}

// Install is what such installers have in common.
type Install struct {
	// Base is the release that this one varies, or nil. It and the next two are set before Read.
	Base *Base
	// Doubts are those of its build.
	Doubts []finding.Finding
	// Removing lets a patch be taken back from a file that others have come to read.
	Removing bool

	// AsGiven is what a variant builds on, after Read. AsPlanned is the same after Write, and nil without one.
	AsGiven, AsPlanned *Base
	// Edits has an entry for each document that Write could have changed.
	Edits []Edit
	// Comments are the marks to write, unless they are annotations.
	Comments *Comments

	release *release.Release
	marks   marks
	// slots say where each layer that can be written is kept, by its index.
	slots map[int]slot
	// under is the key of the chart's values in each layer, if it is a dependency.
	under schemas.Path
	// Variants inherit the layers from bequeathFrom up to bequeathed.
	bequeathFrom, bequeathed int
	// locatePatch finds the patches of each post-renderer.
	locatePatch []func(patch int) finding.Place
	// templates start the expressions that the installer, or whatever writes its files, fills in.
	templates []string
}

// Base is what a release passes on to its variants: a Fleet bundle to its targets, say.
type Base struct {
	Source release.Source
	Layers []release.Layer
	Under  schemas.Path
	// Marks are always those that it came with, so that an implied profile stays implied for its variants.
	Marks   release.Marks
	Pin     string
	Patches []schemas.Patch
}

var noVariables = variables.Set{Knowledge: variables.Off}

// State implements InFiles.
func (n *Install) State() *Install {
	return n
}

// start begins a Read.
func (n *Install) start(name string, kept marks) *release.Release {
	*n = Install{Base: n.Base, Doubts: n.Doubts, Removing: n.Removing}
	n.marks, n.slots, n.templates = kept, map[int]slot{}, []string{"{{"}
	n.release = &release.Release{
		Name: name, Marks: kept.read(), Variables: kept.document.Variables,
		Refusal: refuseEncryptedDocument(kept.document), Doubts: slices.Clip(n.Doubts),
		Lacks: []finding.Action{finding.UseClusterMode},
	}
	if n.Base != nil {
		n.under, n.release.Source = n.Base.Under, n.Base.Source
		n.release.Marks.Pin = firstPresent(n.release.Marks.Pin, n.Base.Marks.Pin)
		n.release.Marks.Allow = firstPresent(n.release.Marks.Allow, n.Base.Marks.Allow)
		n.inherit()
	}
	return n.release
}

func firstPresent(own, inherited release.Mark) release.Mark {
	if own.Present || !inherited.Present {
		return own
	}
	return inherited
}

func refuseEncryptedDocument(d *Document) []finding.Finding {
	return refuseEncrypted(d.Value, d.place(schemas.Path{"sops"}))
}

// inherit adds the base's layers.
func (n *Install) inherit() {
	for _, layer := range n.Base.Layers {
		layer.Name, layer.Inherited = "the base's "+layer.Name, true
		layer.Locked = because("also serves other releases", finding.Do("set the key in this release's own values"))
		n.release.Layers = append(n.release.Layers, layer)
	}
}

func because(cause string, remedies ...finding.Remedy) *finding.Obstacle {
	obstacle := finding.Because(cause, remedies...)
	return &obstacle
}

// bequeath keeps the layers that follow from the release's variants.
func (n *Install) bequeath() {
	n.bequeathed = len(n.release.Layers)
}

// finish ends a Read.
func (n *Install) finish() *release.Release {
	r := n.release
	n.bequeathed = cmp.Or(n.bequeathed, len(r.Layers))
	if n.Base != nil {
		n.doubtOverrides()
	}
	// Flux has the last layer beat an assignment, and Helm has none do so.
	r.Layers = append(r.Layers, release.Layer{Name: "nothing", Variables: noVariables, Locate: r.Layers[r.Home].Locate})
	n.AsGiven = &Base{
		Source: r.Source, Layers: r.Layers[n.bequeathFrom:n.bequeathed], Under: n.under,
		Marks: r.Marks, Pin: r.Marks.Pin.Text,
	}
	for _, patch := range r.Patches() {
		n.AsGiven.Patches = append(n.AsGiven.Patches, patch.Patch)
	}
	return r
}

// doubtOverrides looks for unread layers above the base's flags. With nothing left to write, no edit
// would trip on them.
func (n *Install) doubtOverrides() {
	r := n.release
	composed, err := release.Compose(r.Layers, r.Home)
	if err != nil || catalog.Find(r.Source.Name) != catalog.Find(catalog.Rancher) {
		return
	}
	for _, key := range []string{catalog.FeaturesKey, catalog.EnvKey} {
		if doubt := composed.Doubt(schemas.Path{key}); doubt != nil {
			r.Doubts = append(r.Doubts, doubt.Finding(schemas.CodeUnchecked, r.At(), ""))
			return
		}
	}
}

// doubt notes something that may change the release's pods, and that cannot be followed.
func (n *Install) doubt(at finding.Place, cause string) {
	f := finding.New(schemas.CodeUnchecked, at, "%s", cause).Fix(checkRendered)
	n.release.Doubts = append(n.release.Doubts, f)
}

var checkRendered = finding.Do("check the rendered manifests")

// MayBeOurs says, once its source is read, whether the rest of a release is worth reading.
func (n *Install) MayBeOurs() bool {
	source := n.release.Source
	return catalog.Resembles(source.Name) || source.Unnamed != nil || n.release.Marks.Record.Present
}

// Write implements Installer, for one that has no post-render patches.
func (n *Install) Write(plan Plan) (bool, error) {
	return n.write(plan, nil, nil)
}

// write also sets a list of patches, in the document that has the marks, to what the function makes of Farrier's.
func (n *Install) write(plan Plan, atPatches schemas.Path, withPatches func([]schemas.Patch) []any) (bool, error) {
	if withPatches == nil {
		plan.Patches = nil
	}
	planned := *n.AsGiven
	planned.Layers = plan.Values.Layers[n.bequeathFrom:n.bequeathed]
	planned.Pin, planned.Patches = plan.Pin, plan.Patches
	if n.Base != nil {
		plan = n.beyondBase(plan)
	}
	undo := Plan{Values: cmp.Or(plan.Undone, plan.Values), Pin: plan.Earlier.Pin, Earlier: plan.Earlier}
	if !n.marks.read().Record.Present {
		undo.Pin = n.marks.read().Pin.Text
	}
	undone, undoErr := n.documentsAfter(undo, atPatches, withPatches)
	patched, err := n.documentsAfter(plan, atPatches, withPatches)
	if err = cmp.Or(undoErr, err); err != nil {
		return false, err
	}
	n.AsPlanned, n.Comments = &planned, n.marks.comments(plan)
	changed := n.Comments.Differ()
	for _, d := range n.Documents() {
		n.Edits = append(n.Edits, Edit{Document: d, Undone: undone[d].object, Patched: patched[d].object})
		changed = changed || !reflect.DeepEqual(patched[d].object, d.Value)
	}
	return changed, nil
}

// beyondBase leaves a variant only what its base does not give it. If that is nothing, it gets no marks.
func (n *Install) beyondBase(plan Plan) Plan {
	if plan.Patches = n.ownPatches(plan); plan.Record == nil {
		return plan
	}
	record, own := *plan.Record, n.marks.read()
	if plan.Record = &record; !own.Record.Present {
		record.Pin = own.Pin.Text
	}
	idle := len(record.Set)+len(record.Was)+len(record.Ignored)+len(record.Allowed)+len(plan.Patches) == 0
	if idle && record.Pin == "" && plan.Pin == n.Base.Pin {
		plan.Pin, plan.Record = "", nil
	}
	return plan
}

// ownPatches are the plan's, unless the base has them all.
func (n *Install) ownPatches(plan Plan) []schemas.Patch {
	for _, patch := range plan.Patches {
		same := func(p schemas.Patch) bool { return reflect.DeepEqual(p, patch) }
		if n.Base == nil || !slices.ContainsFunc(n.Base.Patches, same) {
			return plan.Patches
		}
	}
	return nil
}

// Documents are those that hold its marks and its own values, after Read.
func (n *Install) Documents() []*Document {
	documents := []*Document{n.marks.document}
	for _, i := range slices.Sorted(maps.Keys(n.slots)) {
		if !slices.Contains(documents, n.slots[i].document) {
			documents = append(documents, n.slots[i].document)
		}
	}
	return documents
}

func (n *Install) documentsAfter(
	plan Plan, atPatches schemas.Path, withPatches func([]schemas.Patch) []any,
) (map[*Document]*fields, error) {
	marked := newFields(n.marks.document.Value, plan)
	all := map[*Document]*fields{n.marks.document: marked}
	for _, d := range n.Documents()[1:] {
		all[d] = &fields{object: d.Value, empty: marked.empty}
	}
	for _, i := range slices.Sorted(maps.Keys(n.slots)) {
		given, planned := n.release.Layers[i], plan.Values.Layers[i]
		if planned.Differs(given) && !n.slots[i].write(all[n.slots[i].document], given, planned) {
			return nil, errors.New(given.Name + " must be edited where it has a template; write that value out")
		}
	}
	if withPatches != nil {
		marked.set(atPatches, withPatches(plan.Patches))
	}
	if n.marks.annotations != nil {
		marked.annotate(n.marks.annotations, plan)
	} else if plan.Record != nil {
		plan.Record.Empty = marked.empty
	}
	return all, nil
}
