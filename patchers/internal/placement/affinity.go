package placement

// A Cluster has no node selector for its agents, only an affinity that replaces the
// default one. So the selector is said as required expressions, added to the user's
// affinity or else to that default. Terms are alternatives, so each must gain them.

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

var (
	atTerms       = schemas.Path{"nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"}
	atExpressions = schemas.Path{"matchExpressions"}
)

// narrowing is the edit of an affinity. The record has a digest of what it wrote, then
// each label as LABEL=VALUE, and the user's own affinity if there was one.
type narrowing struct {
	key          string
	labels       selectNodes
	own, written release.Object
}

func (w selectNodes) narrow(value catalog.Value, v *release.Values) []write.Edit {
	own, isOwn := v.Get(value.Key).(release.Object)
	start := own
	if !isOwn {
		start = value.Affinity.Default
	}
	terms := slices.Clone(atTerms.List(start))
	for i, term := range terms {
		terms[i] = w.narrowTerm(term)
	}
	if len(terms) == 0 {
		terms = []any{atExpressions.With(nil, w.expressionsBeyond(nil))}
	}
	written := atTerms.With(start, terms)
	if reflect.DeepEqual(written, own) {
		return nil
	}
	return []write.Edit{narrowing{key: value.Key, labels: w, own: own, written: written}}
}

// narrowTerm leaves a term with no requirement, which selects nothing and would then select more.
func (w selectNodes) narrowTerm(term any) any {
	fields, isMap := term.(release.Object)
	present := atExpressions.List(term)
	added := w.expressionsBeyond(present)
	if !isMap || len(added) == 0 || len(present)+len(schemas.Path{"matchFields"}.List(term)) == 0 {
		return term
	}
	return atExpressions.With(fields, slices.Concat(present, added))
}

// Apply implements write.Edit.
func (e narrowing) Apply(d *write.Draft) {
	set := []string{digest(e.written)}
	for _, label := range slices.Sorted(maps.Keys(e.labels)) {
		set = append(set, label+"="+e.labels[label])
	}
	d.Record.Set[e.key] = set
	if len(e.own) > 0 {
		d.Record.Was[e.key] = e.own
	}
	d.Write(e.key, e.written)
}

func digest(affinity release.Object) string {
	encoded, _ := json.Marshal(affinity) // what was parsed always encodes
	return fmt.Sprintf("%.4x", sha256.Sum256(encoded))
}

// undoNarrowing takes only the expressions out of an affinity that the user has changed since.
func undoNarrowing(d *write.Draft, key string) {
	layer, value := d.Recorded(key)
	present, isMap := value.(release.Object)
	set := d.Earlier.Set[key]
	if !isMap || len(set) == 0 {
		return
	}
	own, _ := d.Earlier.Was[key].(release.Object)
	if digest(present) != set[0] {
		own = widen(present, own, set[1:])
	}
	if len(own) == 0 {
		d.Vacate(layer, values.Key(key))
		return
	}
	d.Put(layer, values.Key(key), own)
}

// widen takes the expressions out of each term, but for those that it had before.
func widen(affinity, before release.Object, ids []string) release.Object {
	labels := selectNodes{}
	for _, id := range ids {
		label, value, _ := strings.Cut(id, "=")
		labels[label] = value
	}
	var terms []any
	originals := atTerms.List(before)
	for _, term := range atTerms.List(affinity) {
		became := func(original any) bool { return reflect.DeepEqual(labels.narrowTerm(original), term) }
		if i := slices.IndexFunc(originals, became); i >= 0 {
			terms = append(terms, originals[i])
			continue
		}
		fields, _ := term.(release.Object)
		all := atExpressions.List(term)
		listed := func(item any) bool { return slices.Contains(ids, expressionID(item)) }
		rest := slices.DeleteFunc(slices.Clone(all), listed)
		switch {
		case len(rest) == len(all):
			terms = append(terms, term)
		case len(rest) > 0:
			terms = append(terms, atExpressions.With(fields, rest))
		case len(fields) > 1:
			terms = append(terms, atExpressions.Without(fields))
		}
	}
	if len(terms) > 0 {
		return atTerms.With(affinity, terms)
	}
	affinity = atTerms[:2].Without(affinity)
	if values.IsEmpty(affinity[atTerms[0]]) {
		return atTerms[:1].Without(affinity)
	}
	return affinity
}
