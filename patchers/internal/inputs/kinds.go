package inputs

// Flux's own manifests are half a megabyte in every cluster's folder, and mention
// most kinds. A look at each document's kind line saves parsing them.

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode"
)

func isWord(text string) bool {
	endsWord := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return text != "" && !strings.ContainsFunc(text, endsWord)
}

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
			rest, isKind := bytes.CutPrefix(line, []byte("kind: "))
			if !isKind {
				continue
			}
			if word := string(bytes.TrimSpace(rest)); isWord(word) && !strings.HasSuffix(word, "List") {
				kind = word
			}
		}
		yield(kind, data[start:])
	}
}

// MayHold is false if the file certainly has no object of the kind.
func (f *File) MayHold(kind string) bool {
	f.scanning.Do(func() {
		for stated, document := range Split(f.Data) {
			if !slices.Contains(f.kinds, stated) && Holds(document, "kind") {
				f.kinds = append(f.kinds, stated)
			}
		}
	})
	return slices.Contains(f.kinds, kind) || slices.Contains(f.kinds, "") && f.Holds(kind)
}
