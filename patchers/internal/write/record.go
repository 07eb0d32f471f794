package write

import (
	"encoding/json"

	sigsjson "sigs.k8s.io/json"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/schemas"
)

const newestRecord = 2

// Record is the farrier.io/managed mark: what patch changed, item by item, so
// that it can be taken back even after the user has edited around it. Users'
// files store it, so every version that was released must stay readable.
//
// Its keys are dotted value keys. extraEnv.NAME is the entry of that name.
type Record struct {
	Version int `json:"v"`
	// Set lists the items added or changed: flag names, variable names, or the IDs of tolerations.
	// From version 2 it also has the IDs of match expressions, and the strings that were written.
	Set map[string][]string `json:"set,omitempty"`
	// Was has the original of what was replaced. A key without one was absent,
	// or has only gained items.
	Was map[string]any `json:"was,omitempty"`
	// In names the layer that holds a key, unless that is the release's home layer.
	In map[string]string `json:"in,omitempty"`
	// Copied has a digest of each value that was copied to the home layer from an inherited one.
	Copied map[string]string `json:"copied,omitempty"`
	// Ignored lists the layers that the user chose to patch over.
	Ignored []string `json:"ignored,omitempty"`
	// Allowed is the consent that the patch needed.
	Allowed schemas.Consent `json:"allowed,omitempty"`
	// Pin is the one that the release had before it was patched.
	Pin string `json:"pin,omitempty"`
	// Empty has the placeholders, such as values: {}, that stood in the installer's own fields.
	Empty map[string]any `json:"empty,omitempty"`
}

func newRecord() Record {
	return Record{
		Version: 1,
		Set:     map[string][]string{},
		Was:     map[string]any{},
		In:      map[string]string{},
		Copied:  map[string]string{},
	}
}

// ReadRecord reads the mark. Without one, the record is zero.
func ReadRecord(mark release.Mark) (Record, []finding.Finding) {
	var record Record
	if !mark.Present {
		return record, nil
	}
	err := sigsjson.UnmarshalCaseSensitivePreserveInts([]byte(mark.Text), &record)
	switch {
	case record.Version > newestRecord:
		return record, []finding.Finding{finding.New(schemas.CodeSchemaInvalid, mark.At,
			"%s was written by a newer Farrier", schemas.ManagedAnnotation).Do("upgrade this one")}
	case err != nil || record.Version < 1:
		f := finding.New(schemas.CodeSchemaInvalid, mark.At, "%s is damaged", schemas.ManagedAnnotation)
		f = f.Do("restore it from Git history").Do("delete it, which makes what Farrier added your own")
		return record, []finding.Finding{f}
	}
	return record, nil
}

func (r Record) String() string {
	text, _ := json.Marshal(r) // it holds only what was parsed from YAML
	return string(text)
}

// Touches says whether the record knows of a change to the key.
func (r Record) Touches(key string) bool {
	_, set := r.Set[key]
	_, replaced := r.Was[key]
	return set || replaced
}

// Seal completes the draft's record with the consent that it needed, and the user's own pin.
func (d *Draft) Seal(marks release.Marks, allowed schemas.Consent) Record {
	record := d.Record
	record.Allowed, record.Pin = allowed, d.Earlier.Pin
	if !marks.Record.Present {
		record.Pin = marks.Pin.Text
	}
	return record
}
