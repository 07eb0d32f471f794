// Package budget estimates the memory that a run will take, before it is taken.
//
// A limit on bytes does not bound it: a node can be written in two bytes, and
// aliases, shared ConfigMaps and list indexes multiply what is written.
package budget

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// The costs, in bytes, are peaks of resident memory as measured, rounded up.
const (
	perByte        = 8
	perParsedNode  = 300
	perPlannedNode = 500
	perListSlot    = 100
	perRelease     = 100 << 10
	// perAliasedText is what the parser lets the aliases of one text expand to.
	perAliasedText = 24 << 20
	// copies is how many lists and patches a toleration is written to, at most.
	copies = 6
)

// ErrExceeded says that the estimate is past the limit.
var ErrExceeded = errors.New("the input would take too much memory")

var (
	alias     = regexp.MustCompile(`(^|[\s\[{,:])\*[\w-]`)
	listIndex = regexp.MustCompile(`\[\+?(\d+)\]`)
)

// Budget is the bytes that are left. Once it is overspent, it looks no further.
type Budget int

// Err is ErrExceeded if the budget is overspent.
func (b *Budget) Err() error {
	if *b < 0 {
		return ErrExceeded
	}
	return nil
}

// Parse spends what parsing a text takes.
func (b *Budget) Parse(text string) {
	*b -= Budget(len(text)*perByte + marks(text)*perParsedNode)
	if mayAlias(text) {
		*b -= perAliasedText
	}
}

// marks estimates the nodes of a text by the characters that can begin one.
func marks(text string) int {
	n := 0
	for i := range len(text) {
		switch text[i] {
		case '\n', '\r', ':', '[', '-':
			n++
		case ',', '?': // a key and its value
			n += 2
		case '{': // those, and the map
			n += 4
		}
	}
	return n
}

func mayAlias(text string) bool {
	return strings.Contains(text, "&") && strings.Contains(text, "*") && alias.MatchString(text)
}

// Reread spends what reading a file back after an edit takes: one document at a time.
func (b *Budget) Reread(file *yamldoc.File) {
	largest := 0
	for _, document := range file.Documents {
		largest = max(largest, nodes(document.Value))
	}
	*b -= Budget(largest * perParsedNode)
}

func nodes(value any) int {
	n := 1
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			n += nodes(item)
		}
	case map[string]any:
		n += 2 // a map is dearer
		for _, field := range v {
			n += 1 + nodes(field)
		}
	}
	return n
}

// Plan spends what planning a parsed document takes.
func (b *Budget) Plan(value any) {
	b.plan(value, 1)
}

func (b *Budget) plan(value any, times int) {
	if *b -= Budget(times * perPlannedNode); *b < 0 {
		return
	}
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			b.plan(item, times)
		}
	case map[string]any:
		for key, field := range v {
			*b -= Budget(times * (perPlannedNode + len(key)*perByte))
			if key == "tolerations" || key == "extraTolerations" {
				b.plan(field, copies)
			} else {
				b.plan(field, times)
			}
		}
	case string:
		b.text(v, times)
	}
}

// text allows for values that are YAML in a string.
func (b *Budget) text(text string, times int) {
	*b -= Budget(times * len(text) * perByte)
	if !strings.Contains(text, ":") {
		return
	}
	if *b -= Budget(marks(text) * perPlannedNode); *b < 0 || !mayAlias(text) && !strings.Contains(text, "olerations") {
		return
	}
	if parsed, err := yamldoc.ParseValues([]byte(text)); err == nil {
		b.plan(parsed.Tree, times)
	} else if mayAlias(text) {
		*b -= perAliasedText
	}
}

// Assign spends what Helm's --set parser takes, which makes a list as long as its index.
func (b *Budget) Assign(text string) {
	if *b -= Budget((marks(text) + strings.Count(text, ".")) * perPlannedNode); *b < 0 {
		return
	}
	for _, index := range listIndex.FindAllStringSubmatch(text, -1) {
		slots, _ := strconv.ParseUint(index[1], 10, 17) // a larger one gives the largest, and Helm refuses it
		*b -= Budget(slots * perListSlot)
	}
}

// Apply spends what one release or workload takes under the dearest of the profiles.
// Looking its pin up may digest every one of them.
func (b *Budget) Apply(profiles ...*schemas.PatchProfile) {
	dearest, digested := 0, 0
	for _, profile := range profiles {
		if profile != nil {
			const nodesEach = 7
			dearest = max(dearest, len(profile.Spec.Features)+len(profile.Spec.Tolerations)*nodesEach*copies)
			digested += 1 + len(profile.Spec.Features) + len(profile.Spec.Tolerations)
		}
	}
	*b -= Budget(perRelease + (dearest+digested)*perPlannedNode)
}
