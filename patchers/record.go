package patchers

import (
	"encoding/json"

	sigsjson "sigs.k8s.io/json"

	"github.com/farrier-io/farrier/schemas"
)

const recordVersion = 1

// record is the farrier.io/managed annotation: what patch changed, item by
// item, so that it can be taken back even after the user has edited around it.
// Users' files store it, so every version that was released must stay readable.
//
// Its keys are dotted value keys. extraEnv.NAME is the entry of that name.
type record struct {
	Version int `json:"v"`
	// Set lists the items added or changed: flag names, variable names, or the
	// short digests of tolerations.
	Set map[string][]string `json:"set,omitempty"`
	// Was has the original of what was replaced. A key without one was absent,
	// or has only gained items.
	Was map[string]any `json:"was,omitempty"`
	// In names the valuesFrom entry that holds a key that is not inline.
	In map[string]string `json:"in,omitempty"`
	// Ignored lists the entries that --ignore-values-from was needed for.
	Ignored []string `json:"ignored,omitempty"`
}

func newRecord() record {
	return record{Version: recordVersion, Set: map[string][]string{}, Was: map[string]any{}, In: map[string]string{}}
}

func (r record) String() string {
	text, _ := json.Marshal(r) // it holds only what was parsed from YAML
	return string(text)
}

// touches says whether the record knows of a change to the key.
func (r record) touches(key string) bool {
	_, set := r.Set[key]
	_, replaced := r.Was[key]
	return set || replaced
}

func (p *planner) readRecord() bool {
	stored, managed := p.release.Metadata.Annotations[schemas.ManagedAnnotation]
	if !managed {
		return true
	}
	err := sigsjson.UnmarshalCaseSensitivePreserveInts([]byte(stored), &p.earlier)
	switch {
	case p.earlier.Version > recordVersion:
		p.find(atManaged, schemas.CodeSchemaInvalid, "%s was written by a newer Farrier; upgrade this one", schemas.ManagedAnnotation)
	case err != nil || p.earlier.Version < 1:
		p.find(atManaged, schemas.CodeSchemaInvalid, "%s is damaged; restore it from Git history, "+
			"or delete it, which makes what Farrier added your own", schemas.ManagedAnnotation)
	}
	return !p.failed()
}
