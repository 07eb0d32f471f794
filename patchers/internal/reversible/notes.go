package reversible

import (
	"bytes"
	"encoding/json"
	"slices"
	"sort"

	"github.com/farrier-io/farrier/patchers/internal/redact"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// notePrefix starts a line with a list of spellings in JSON. Users' files store it.
const notePrefix = "# " + schemas.Group + "/spelling: "

const (
	// maxSpelling keeps a note to a length that a reviewer will put up with.
	maxSpelling   = 500
	byteOrderMark = "\uFEFF"
)

func hasNotes(data []byte) bool {
	return bytes.Contains(data, []byte(notePrefix))
}

// withNotes takes spellings by the index of their document.
func withNotes(file *yamldoc.File, spellings map[int][]yamldoc.Spelling) []byte {
	byLine := map[int][]yamldoc.Spelling{}
	for i, document := range spellings {
		byLine[file.Documents[i].Line(nil)] = document
	}
	return insertNotes(file.Bytes(), file.Bytes(), byLine)
}

// insertNotes puts a note above each of the lines. JSON has no comments, so it gets none.
// A note ends as the lines of the original do, of which the data may have none left.
func insertNotes(data, original []byte, byLine map[int][]yamldoc.Spelling) []byte {
	// The parser also ends a line at each of these, and so counts otherwise.
	if bytes.ContainsAny(data, "\u0085\u2028\u2029") ||
		bytes.Count(data, []byte("\r")) > bytes.Count(data, []byte("\r\n")) {
		return data
	}
	eol := "\n"
	if bytes.Contains(original, []byte("\r\n")) {
		eol = "\r\n"
	}
	noted, body := cutMark(data)
	number := 0
	for line := range bytes.Lines(body) {
		number++
		spellings := slices.DeleteFunc(byLine[number], unfit)
		if len(spellings) > 0 && !bytes.ContainsAny(bytes.TrimSpace(line)[:1], "{[") {
			noted = append(append(noted, note(spellings)...), eol...)
		}
		noted = append(noted, line...)
	}
	return noted
}

// unfit keeps a password from getting a copy, which would outlive a change of the password.
func unfit(s yamldoc.Spelling) bool {
	return len(s.Text) > maxSpelling || redact.Suspect(s.Text)
}

func note(spellings []yamldoc.Spelling) []byte {
	line := bytes.NewBufferString(notePrefix)
	encoder := json.NewEncoder(line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(spellings) // strings and numbers always encode
	return bytes.TrimSpace(line.Bytes())
}

// withoutNotes takes out the notes of the documents at the indexes. A note belongs to the document that starts nearest.
func withoutNotes(file *yamldoc.File, indexes []int) ([]byte, map[int][]yamldoc.Spelling) {
	start := func(i int) int { return file.Documents[i].Line(nil) }
	return takeNotes(file.Bytes(), func(line int) (int, bool) {
		i := sort.Search(len(file.Documents)-1, func(i int) bool { return line-start(i) < start(i+1)-line })
		return i, slices.Contains(indexes, i)
	})
}

// takeNotes asks for the document of each note's line, and whether to take the note.
func takeNotes(data []byte, owner func(line int) (document int, take bool)) ([]byte, map[int][]yamldoc.Spelling) {
	spellings := map[int][]yamldoc.Spelling{}
	bare, body := cutMark(data)
	number := 0
	for line := range bytes.Lines(body) {
		number++
		if text, isNote := bytes.CutPrefix(line, []byte(notePrefix)); isNote {
			if document, take := owner(number); take {
				var noted []yamldoc.Spelling
				_ = json.Unmarshal(text, &noted) // a damaged note costs only the spelling
				spellings[document] = append(spellings[document], noted...)
				continue
			}
		}
		bare = append(bare, line...)
	}
	return bare, spellings
}

// cutMark gives a copy of the byte-order mark, if there is one, and the rest.
func cutMark(data []byte) (mark, body []byte) {
	body = bytes.TrimPrefix(data, []byte(byteOrderMark))
	return bytes.Clone(data[:len(data)-len(body)]), body
}
