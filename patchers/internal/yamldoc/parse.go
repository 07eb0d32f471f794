// Package yamldoc reads YAML and JSON within fixed limits, and edits them by
// splicing the file's own bytes.
package yamldoc

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/farrier-io/farrier/patchers/limit"
)

var byteOrderMark = []byte("\uFEFF")

// File is a parsed stream of documents.
type File struct {
	Documents []*Document

	data []byte // without the byte-order mark
	mark []byte
	helm bool
}

// Document is one document of a File.
type Document struct {
	// Value holds maps, slices, strings, booleans, int64, float64 and nil,
	// with aliases and merge keys resolved. Callers must not change it.
	Value any

	root    *yaml.Node
	aliased bool
}

// Parse reads manifests. Its errors are of type *Error, or *limit.Error for a
// text that alone is past a command's limits.
func Parse(data []byte) (*File, error) {
	return ParseWithin(data, limit.NewTally(limit.Command))
}

// ParseWithin is Parse for one of a run's inputs.
func ParseWithin(data []byte, tally *limit.Tally) (*File, error) {
	return parse(data, false, tally)
}

func unparsed(data []byte, helm bool) *File {
	body := bytes.TrimPrefix(data, byteOrderMark)
	return &File{data: body, mark: data[:len(data)-len(body)], helm: helm}
}

func parse(data []byte, helm bool, tally *limit.Tally) (*File, error) {
	file := unparsed(data, helm)
	collect := func(d *Document) { file.Documents = append(file.Documents, d) }
	if err := eachDocument(data, helm, tally, collect); err != nil {
		return nil, err
	}
	return file, nil
}

// eachDocument keeps no document, so a caller that does not either needs room for only one.
func eachDocument(data []byte, helm bool, tally *limit.Tally, visit func(*Document)) error {
	if !utf8.Valid(data) {
		return encodingError(data)
	}
	decoder := decoder{helm: helm, budget: aliasAllowance + len(data), tally: tally}
	if tally != nil {
		decoder.counted = punctuation(data)
	}
	if err := cmp.Or(tally.Add(limit.Bytes, len(data)), tally.Add(limit.Nodes, decoder.counted)); err != nil {
		return err
	}
	data = bytes.TrimPrefix(data, byteOrderMark)
	start := 0
	line, column := 0, 0
	for _, end := range jsonBoundaries(data) {
		chunk := data[start:end]
		for stream := yaml.NewDecoder(bytes.NewReader(withYAMLEscapes(chunk))); ; {
			var node yaml.Node
			if err := stream.Decode(&node); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return syntaxError(err, chunk, line)
			}
			if start > 0 {
				shift(&node, line, column)
			}
			document, err := decoder.document(node.Content[0])
			if err != nil {
				return err
			}
			visit(document)
		}
		if last := bytes.LastIndexByte(chunk, '\n'); last >= 0 {
			line, column, chunk = line+bytes.Count(chunk, []byte{'\n'}), 0, chunk[last+1:]
		}
		start, column = end, column+utf8.RuneCount(chunk)
	}
	return nil
}

// shift moves the positions of a piece to where it stands in the file.
func shift(node *yaml.Node, lines, columns int) {
	if node.Line == 1 {
		node.Column += columns
	}
	node.Line += lines
	for _, child := range node.Content {
		shift(child, lines, columns)
	}
}
