package yamldoc

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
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
	line := lineAt(valid, bytes.IndexByte(valid, 0))
	return &Error{Line: line, Problem: "the text is not UTF-8; save the file as UTF-8"}
}

var loneReturn = regexp.MustCompile(`\r[^\n]`)

func repeatedKey(key *yaml.Node, depth int) *Error {
	problem := fmt.Sprintf("the key %.60q is given twice; keep one", key.Value)
	if depth == 0 && (key.Value == "apiVersion" || key.Value == "kind") {
		problem = "a second " + key.Value + " starts another object; add a line with --- above that object"
	}
	return &Error{Line: key.Line, Problem: problem, RepeatedKey: true}
}

// refusal explains an edit that could not be proved right.
func (f *File) refusal(want map[int]any) *Error {
	if at := loneReturn.FindIndex(f.data); at != nil {
		const problem = "a line ends in a carriage return alone; save the file with LF or CRLF line ends"
		return &Error{Line: lineAt(f.data, at[0]), Problem: problem}
	}
	line := 1
	if len(want) > 0 {
		line = f.Documents[slices.Min(slices.Collect(maps.Keys(want)))].root.Line
	}
	const problem = "this document has a layout that cannot be edited safely; write it in plain block style"
	return &Error{Line: line, Problem: problem}
}

func noBreakSpace(line int) *Error {
	const problem = "there is a no-break space, which YAML does not take for a space; replace each with a plain one"
	return &Error{Line: line, Problem: problem}
}

func tooDeep(line int) *Error {
	return &Error{Line: line, Problem: fmt.Sprintf("nested more than %d levels deep; flatten the document", maxDepth)}
}
