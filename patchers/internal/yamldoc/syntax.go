package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	yamlv4 "go.yaml.in/yaml/v4"
)

var (
	parserMessage = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	// Text copied from a web page has these where it seems to have spaces.
	falseSpace      = regexp.MustCompile(`(?m)^[ \w-]*:?\x{A0}`)
	bracketEndsLine = regexp.MustCompile(`[\[{]\s*\z`)
)

// slips are faults that the parser has no words for. Each pattern gets the text up to the line where it stopped.
var slips = []struct {
	pattern *regexp.Regexp
	problem string
}{
	// Another quote, on that last line, has closed it.
	{regexp.MustCompile(`[:-] +(?:"[^"]*\n[^"\n]*"|'[^']*\n[^'\n]*')[^\s#][^\n]*\z`), "a quote is left open; close it"},
	{regexp.MustCompile("(?m)^```"), "there is a Markdown fence; delete the lines that start with ```"},
	{regexp.MustCompile(`(?m)^ *// .*(\n.*){0,2}\z`), "// starts no comment; delete the line, or start it with #"},
}

// remedies are by a phrase of the parser's message. The first that fits counts.
var remedies = [][2]string{
	{"cannot start any token", "indent with spaces, not tabs, and quote a value that starts with @, ` or %"},
	{"tab character", "indent with spaces, not tabs"},
	{"mapping values are not allowed", "line it up with the keys beside it, or quote a value that holds ': '"},
	{"control characters", "delete the unprintable characters, and save the file as UTF-8"},
	{"expected key", "line it up with the keys beside it"},
	{"expected '-'", "line it up with the list's other items, or with the keys beside it"},
	{"expected ':'", "put a colon and a space after the key"},
	{"expected ','", "close the bracket, or add the missing comma"},
	{"unexpected end of stream", "close the quote"},
	{"unknown escape", `write \\ for a backslash, or use single quotes`},
}

func syntaxError(err error, data []byte, linesBefore int) *Error {
	line, message := 0, err.Error()
	if parts := parserMessage.FindStringSubmatch(message); parts != nil {
		line, _ = strconv.Atoi(parts[1])
		message = parts[2]
	}
	if strings.Contains(message, "exceeded max depth") {
		return tooDeep(max(line, 1) + linesBefore)
	}
	if at := falseSpace.FindIndex(data); at != nil {
		return noBreakSpace(linesBefore + lineAt(data, at[0]))
	}
	line, problem := explain(data, faultLine(data, line, message), message)
	return &Error{Line: line + linesBefore, Problem: "not valid YAML: " + problem}
}

func explain(data []byte, line int, message string) (int, string) {
	if strings.HasPrefix(message, "unknown anchor") {
		// The name may well be a password that starts with a star.
		return line, "an alias has no anchor; define the anchor before it, or quote a value that starts with *"
	}
	for _, slip := range slips {
		if at := slip.pattern.FindIndex(throughLine(data, line)); at != nil {
			return lineAt(data, at[0]), slip.problem
		}
	}
	for _, known := range remedies {
		if strings.Contains(message, known[0]) {
			return line, fmt.Sprintf("%s; %s", message, known[1])
		}
	}
	return line, message + "; check the indentation, quotes and brackets"
}

// faultLine asks version 4 of the parser. Version 3, which kustomize reads with,
// tells only where the enclosing block starts.
func faultLine(data []byte, block int, message string) int {
	// The line of a bracket is counted from 0. One with more after it was meant to close there.
	if strings.Contains(message, "expected ','") && !bracketEndsLine.Match(throughLine(data, block+1)) {
		return block + 1
	}
	var err error
	for stream := yamlv4.NewDecoder(bytes.NewReader(data)); err == nil; {
		err = stream.Decode(new(yamlv4.Node))
	}
	var fault *yamlv4.LoadError
	switch {
	case !errors.As(err, &fault) || fault.Mark.Line == 0:
		return max(block, 1)
	case isLeftOpen(fault):
		return fault.ContextMark.Line
	}
	return min(fault.Mark.Line, lineAt(data, len(bytes.TrimRight(data, "\r\n"))))
}

// isLeftOpen says that the parser has read on past the fault: a key without its colon, or an open quote.
func isLeftOpen(fault *yamlv4.LoadError) bool {
	return strings.Contains(fault.ContextMsg, "simple key") ||
		strings.Contains(fault.ContextMsg, "quoted scalar") && strings.Contains(fault.Message, "unexpected")
}

// throughLine is the text up to the end of a line, without that line's break.
func throughLine(data []byte, line int) []byte {
	end := 0
	for text := range bytes.Lines(data) {
		if line == 0 {
			break
		}
		end, line = end+len(text), line-1
	}
	return bytes.TrimRight(data[:end], "\r\n")
}
