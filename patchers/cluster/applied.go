package cluster

// A webhook never owns a field. A field that Git declares comes back reset with
// each apply, and any other comes back as the webhook left it. The record tells
// the two apart, so that every decision starts from what Git says.

import (
	"maps"
	"slices"

	sigsjson "sigs.k8s.io/json"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// appliedAnnotation holds the record of the webhook's edits.
const appliedAnnotation = schemas.Group + "/applied"

const (
	// recordVersion 1 had no Spans, and copied each original whole. It reads as it is.
	recordVersion = 2
	// maxRecord is half of what Kubernetes allows an object's annotations.
	maxRecord = 128 << 10
	// maxEdits is far more than any plan makes, and bounds the work on a forged record.
	maxEdits = 64
)

type record struct {
	Version int    `json:"v"`
	Edits   []edit `json:"edits,omitempty"`
}

type edit struct {
	// Path starts below spec.
	Path schemas.Path `json:"path"`
	// Spans rebuild the original of a list or a string from the new value.
	Spans []span `json:"spans,omitempty"`
	// Was holds any other original. With neither, the key was absent.
	Was []any `json:"was,omitempty"`
	// Wrote is the digest of the new value, and empty if the key was deleted.
	Wrote string `json:"wrote,omitempty"`
}

func (r record) String() string {
	return encode(r)
}

func recordOf(original, patched patchers.Object) record {
	before, _ := original["spec"].(patchers.Object)
	after, _ := patched["spec"].(patchers.Object)
	return record{Version: recordVersion, Edits: differences(nil, before, after)}
}

// differences goes as deep as server-side apply does: into maps, not lists.
func differences(at schemas.Path, before, after patchers.Object) []edit {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	var edits []edit
	for _, key := range slices.Compact(keys) {
		was, wasSet := before[key]
		now, nowSet := after[key]
		wasMap, isMapBefore := was.(patchers.Object)
		nowMap, isMapAfter := now.(patchers.Object)
		if isMapBefore && isMapAfter {
			edits = append(edits, differences(at.Child(key), wasMap, nowMap)...)
			continue
		}
		e := edit{Path: at.Child(key), Wrote: digestIfSet(now, nowSet)}
		if e.Wrote == digestIfSet(was, wasSet) {
			continue
		}
		e.Spans = spansOf(was, now)
		if wasSet && e.Spans == nil {
			e.Was = []any{was}
		}
		edits = append(edits, e)
	}
	return edits
}

func digestIfSet(value any, set bool) string {
	if !set {
		return ""
	}
	return digest(value)
}

// restore puts back each original whose place still holds what was written.
// A record that cannot be read restores nothing; Flux's next apply does.
func restore(release patchers.Object, request Request) patchers.Object {
	var r record
	err := sigsjson.UnmarshalCaseSensitivePreserveInts([]byte(atApplied.Text(release)), &r)
	if err != nil || r.Version < 1 || r.Version > recordVersion || len(r.Edits) > maxEdits {
		return release
	}
	restored := release
	for _, e := range r.Edits {
		at := schemas.Path{"spec"}.Child(e.Path...)
		now, set := at.In(release)
		if editable(e.Path) && !request.declares(release, at) && e.Wrote == digestIfSet(now, set) {
			restored = e.undo(restored, at, now)
		}
	}
	return restored
}

func (e edit) undo(release patchers.Object, at schemas.Path, now any) patchers.Object {
	switch {
	case len(e.Spans) > 0:
		if was, fits := rebuild(e.Spans, now); fits {
			return at.With(release, was)
		}
		return release
	case len(e.Was) > 0:
		return at.With(release, e.Was[0])
	}
	return at.Without(release)
}

// editable keeps a forged record from setting fields that the webhook never does.
func editable(at schemas.Path) bool {
	return len(at) > 0 && (at[0] == "values" || at[0] == "postRenderers")
}
