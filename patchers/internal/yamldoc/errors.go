package yamldoc

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Error says why a text cannot be read or edited. It quotes no value.
type Error struct {
	Line int
	// Problem has the cause and the remedy.
	Problem string
	// RepeatedKey marks the one fault that Helm lets pass.
	RepeatedKey bool
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d: %s", e.Line, e.Problem)
}

func lineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:max(offset, 0)], []byte{'\n'})
}

func encodingError(data []byte) *Error {
	valid := bytes.ToValidUTF8(data, []byte{0})
	return &Error{Line: lineAt(valid, bytes.IndexByte(valid, 0)), Problem: "the text is not UTF-8; save the file as UTF-8"}
}

var (
	parserMessage = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	loneReturn    = regexp.MustCompile(`\r[^\n]`)
	// Text copied from a web page has these where it seems to have spaces.
	falseSpace = regexp.MustCompile(`(?m)^[ \w-]*:?\x{A0}`)
)

// remedies are by a phrase of the parser's message. The first that fits counts.
var remedies = [][2]string{
	{"cannot start any token", "indent with spaces, not tabs, and quote a value that starts with @, ` or %"},
	{"tab character", "indent with spaces, not tabs"},
	{"mapping values are not allowed", "check the indentation, and quote a value that holds ': '"},
	{"control characters", "delete the unprintable characters, and save the file as UTF-8"},
}

func syntaxError(err error, data []byte, linesBefore int) *Error {
	line, message := 1, err.Error()
	if parts := parserMessage.FindStringSubmatch(message); parts != nil {
		number, _ := strconv.Atoi(parts[1])
		line, message = max(number, 1), parts[2]
	}
	if strings.Contains(message, "exceeded max depth") {
		return tooDeep(line + linesBefore)
	}
	if at := falseSpace.FindIndex(data); at != nil {
		return noBreakSpace(linesBefore + lineAt(data, at[0]))
	}
	remedy := "check the indentation, quotes and brackets from that line on"
	if parts := unknownAnchor.FindStringSubmatch(message); parts != nil {
		// The name may well be a password that starts with a star.
		line = lineAt(data, bytes.Index(data, []byte("*"+parts[1])))
		message, remedy = "an alias has no anchor", "define the anchor before it, or quote a value that starts with *"
	}
	for _, known := range remedies {
		if strings.Contains(message, known[0]) {
			remedy = known[1]
			break
		}
	}
	return &Error{Line: line + linesBefore, Problem: fmt.Sprintf("not valid YAML: %s; %s", message, remedy)}
}

// refusal explains an edit that could not be proved right.
func (f *File) refusal(want map[int]any) *Error {
	if at := loneReturn.FindIndex(f.data); at != nil {
		return &Error{Line: lineAt(f.data, at[0]), Problem: "a line ends in a carriage return alone; save the file with LF or CRLF line ends"}
	}
	line := 1
	if len(want) > 0 {
		line = f.Documents[slices.Min(slices.Collect(maps.Keys(want)))].root.Line
	}
	return &Error{Line: line, Problem: "this document has a layout that cannot be edited safely; write it in plain block style"}
}

func noBreakSpace(line int) *Error {
	return &Error{Line: line, Problem: "there is a no-break space, which YAML does not take for a space; replace each with a plain one"}
}

func tooDeep(line int) *Error {
	return &Error{Line: line, Problem: fmt.Sprintf("nested more than %d levels deep; flatten the document", maxDepth)}
}
