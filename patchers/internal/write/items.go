package write

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/values"
)

// Items appends to a list.
type Items struct {
	Key   string
	Items []any
	// ID tells the list's items apart. The record stores it.
	ID func(item any) string
}

// Apply implements Edit.
func (e Items) Apply(d *Draft) {
	list, _ := d.Values.Get(e.Key).([]any)
	given, _ := d.Given.Get(e.Key).([]any)
	ids := make([]string, len(e.Items))
	for i, item := range e.Items {
		ids[i] = e.ID(item)
	}
	d.Record.Set[e.Key] = ids
	d.Write(e.Key, keepOrder(slices.Concat(list, e.Items), given, ids, e.ID))
}

// UndoItems takes the recorded items out of a list.
func UndoItems(d *Draft, key string, id func(item any) string) {
	layer, value := d.Recorded(key)
	items, isList := value.([]any)
	if _, set := d.Earlier.Set[key]; !set || !isList {
		return
	}
	items = slices.Clone(items)
	for _, ours := range d.Earlier.Set[key] {
		if i := slices.IndexFunc(items, func(item any) bool { return id(item) == ours }); i >= 0 {
			items = slices.Delete(items, i, i+1)
		}
	}
	if len(items) > 0 {
		d.Put(layer, values.Key(key), items)
	} else {
		d.Vacate(layer, values.Key(key))
	}
}

// keepOrder leaves a list as the file has it when only the user's items have
// moved past Farrier's, so that adding one at the end causes no diff.
func keepOrder[T any](planned, given []T, ours []string, id func(T) string) []T {
	if len(given) != len(planned) {
		return planned
	}
	byID := make(map[string]T, len(planned))
	for _, item := range planned {
		byID[id(item)] = item
	}
	if len(byID) != len(planned) {
		return planned
	}
	var ordered []T
	var oursInOrder []string
	for _, item := range given {
		name := id(item)
		kept, found := byID[name]
		if !found {
			return planned
		}
		delete(byID, name)
		ordered = append(ordered, kept)
		if slices.Contains(ours, name) {
			oursInOrder = append(oursInOrder, name)
		}
	}
	if !slices.Equal(oursInOrder, ours) {
		return planned
	}
	return ordered
}
