package yamldoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"unicode/utf8"
)

// jsonBoundaries splits JSON values that follow one another with no "---",
// which YAML does not allow. Any other text is one piece.
func jsonBoundaries(data []byte) []int {
	whole := []int{len(data)}
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return whole
	}
	var ends []int
	for stream := json.NewDecoder(bytes.NewReader(data)); ; {
		var value json.RawMessage
		if err := stream.Decode(&value); errors.Is(err, io.EOF) {
			return ends
		} else if err != nil {
			return whole
		}
		ends = append(ends, int(stream.InputOffset()))
	}
}

var (
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// jsonEscape is one that the YAML parser refuses: a slash, or half of an emoji.
	jsonEscape = regexp.MustCompile(`\\(/|u[dD])`)
)

// withYAMLEscapes respells the strings of JSON for the YAML parser. Every value starts where it did.
func withYAMLEscapes(data []byte) []byte {
	if !jsonEscape.Match(data) || !json.Valid(data) {
		return data
	}
	return jsonString.ReplaceAllFunc(data, func(quoted []byte) []byte {
		var text string
		_ = json.Unmarshal(quoted, &text) // it is valid
		respelled := strconv.Quote(text)
		if shorter := utf8.RuneCount(quoted) - utf8.RuneCountInString(respelled); shorter > 0 {
			return []byte(respelled + spaces(shorter))
		}
		return quoted
	})
}
