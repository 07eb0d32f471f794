package cluster

// Annotations are shown and logged where values are not, and a list or a string
// that Farrier edits may hold a password. So the record points into the new value
// for all that is still there, and spells out only what the edit took away.

import (
	"regexp"
	"slices"
	"strings"
)

// span is a run of the original's items, or for a string its words.
type span struct {
	// Kept is the run's place in the new value, as a half-open range.
	Kept [2]int `json:"kept,omitzero"`
	// Gone is one item that the new value lacks.
	Gone []any `json:"gone,omitempty"`
}

// The record stores positions among these words, so the pattern is fixed.
var word = regexp.MustCompile(`(?s)\w+|.`)

// spansOf is nil unless both are lists or both are strings, and the original has content.
func spansOf(was, now any) []span {
	_, wasText := was.(string)
	_, isText := now.(string)
	before, after := itemsOf(was), itemsOf(now)
	if wasText != isText || len(before) == 0 || len(after) == 0 {
		return nil
	}
	old, current := identities(before), identities(after)
	places := map[string][]int{}
	for i, identity := range current {
		places[identity] = append(places[identity], i)
	}
	var spans []span
	for i, next := 0, 0; i < len(old); {
		start, length := longestRun(old[i:], current, places[old[i]], next)
		if length == 0 {
			spans = append(spans, span{Gone: before[i : i+1]})
			i++
			continue
		}
		spans = append(spans, span{Kept: [2]int{start, start + length}})
		i, next = i+length, start+length
	}
	return spans
}

// longestRun finds the longest start of wanted in all, beginning at one of the
// places. It tries only a few from next on, so that time stays linear.
func longestRun(wanted, all []string, places []int, next int) (start, length int) {
	const tries = 16
	first, _ := slices.BinarySearch(places, next)
	for try := range min(tries, len(places)) {
		place, run := places[(first+try)%len(places)], 0
		for run < len(wanted) && place+run < len(all) && wanted[run] == all[place+run] {
			run++
		}
		if run > length {
			start, length = place, run
		}
	}
	return start, length
}

// rebuild refuses spans that lie outside the value, or that multiply it.
func rebuild(spans []span, now any) (was any, fits bool) {
	after := itemsOf(now)
	encodings := identities(after)
	room := 2*len(encode(after)) + maxRecord
	var items []any
	for _, s := range spans {
		from, to := s.Kept[0], s.Kept[1]
		if from < 0 || from > to || to > len(after) {
			return nil, false
		}
		for _, encoded := range encodings[from:to] {
			room -= len(encoded)
		}
		if room < 0 {
			return nil, false
		}
		items = append(append(items, after[from:to]...), s.Gone...)
	}
	if _, isText := now.(string); !isText {
		return items, len(items) > 0
	}
	var text strings.Builder
	for _, item := range items {
		piece, _ := item.(string)
		text.WriteString(piece)
	}
	return text.String(), true
}

// itemsOf does not split a string that is too long for any record, since words cost memory.
func itemsOf(value any) []any {
	items, _ := value.([]any)
	text, _ := value.(string)
	if len(text) <= 2*maxRecord {
		for _, piece := range word.FindAllString(text, -1) {
			items = append(items, piece)
		}
	}
	return items
}

func identities(items []any) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = encode(item)
	}
	return all
}
