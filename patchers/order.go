package patchers

import "slices"

// keepOrder leaves a list as the file has it when only the user's items have
// moved past Farrier's, so that adding one at the end causes no diff.
func keepOrder[T any](planned, present []T, ours []string, id func(T) string) []T {
	byID := make(map[string]T, len(planned))
	for _, item := range planned {
		byID[id(item)] = item
	}
	if len(byID) != len(planned) || len(present) != len(planned) {
		return planned
	}
	var ordered []T
	var oursInOrder []string
	for _, item := range present {
		name := id(item)
		kept, found := byID[name]
		if !found {
			return planned
		}
		delete(byID, name)
		if ordered = append(ordered, kept); slices.Contains(ours, name) {
			oursInOrder = append(oursInOrder, name)
		}
	}
	if !slices.Equal(oursInOrder, ours) {
		return planned
	}
	return ordered
}
