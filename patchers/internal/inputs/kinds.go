package inputs

// Flux's own manifests are half a megabyte in every cluster's folder, and mention
// most kinds. A look at each document's kind line saves parsing them.

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strings"
)

var kindLine = regexp.MustCompile(`^kind: +(\w+)\s*$`)

// Split yields the text of each document, with its kind. That is empty for a
// List, and where the text does not state it plainly.
func Split(data []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		start, end, kind := 0, 0, ""
		for line := range bytes.Lines(data) {
			if bytes.HasPrefix(line, []byte("---")) && end > start {
				if !yield(kind, data[start:end]) {
					return
				}
				start, kind = end, ""
			}
			end += len(line)
			if !bytes.HasPrefix(line, []byte("kind:")) {
				continue
			}
			if match := kindLine.FindSubmatch(line); match != nil && !strings.HasSuffix(string(match[1]), "List") {
				kind = string(match[1])
			}
		}
		yield(kind, data[start:])
	}
}

// MayHold is false if the file certainly has no object of the kind.
func (f *File) MayHold(kind string) bool {
	if !f.Holds(kind) {
		return false
	}
	f.scanning.Do(func() {
		for stated, document := range Split(f.Data) {
			if !slices.Contains(f.kinds, stated) && Holds(document, "kind") {
				f.kinds = append(f.kinds, stated)
			}
		}
	})
	return slices.Contains(f.kinds, kind) || slices.Contains(f.kinds, "")
}
