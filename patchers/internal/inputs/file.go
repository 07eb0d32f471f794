// Package inputs holds the files of one run. It parses a file when something
// needs it, finds objects by name, and splices edits into the files' own bytes.
package inputs

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

// File is one input. It is safe for concurrent use.
type File struct {
	// Path is as the user knows it, and Abs the same from the root. Both use forward slashes.
	Path, Abs string
	Data      []byte
	// Found marks a file that was met in a folder, not named.
	Found bool

	set     *shared
	tally   *limit.Tally
	parsing sync.Once
	yaml    *yamldoc.File
	objects []*Object
	err     error

	scanning sync.Once
	kinds    []string

	hashing sync.Once
	digest  [sha256.Size]byte
}

// Holds says whether the data has any of the words.
func Holds(data []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(data, []byte(word)) })
}

// Holds says whether the file has any of the words. That costs far less than parsing.
func (f *File) Holds(words ...string) bool {
	return Holds(f.Data, words...)
}

// Digest identifies the data.
func (f *File) Digest() [sha256.Size]byte {
	f.hashing.Do(func() { f.digest = sha256.Sum256(f.Data) })
	return f.digest
}

// Parse says why the file is no YAML or JSON, with its path and line.
func (f *File) Parse() error {
	f.parsing.Do(func() {
		var err error
		f.yaml, err = yamldoc.ParseWithin(f.Data, f.tally)
		if err != nil {
			f.err = Located(f.Path, err)
			if errors.As(err, new(*limit.Error)) {
				f.set.exceed(f.err)
			}
			return
		}
		for i, document := range f.yaml.Documents {
			f.collect(i, nil, document.Value)
		}
	})
	return f.err
}

// Documents has none for a file that does not parse.
func (f *File) Documents() []*yamldoc.Document {
	if f.Parse() != nil {
		return nil
	}
	return f.yaml.Documents
}

// Objects are the file's maps, with Lists opened. There are none if it does not parse.
func (f *File) Objects() []*Object {
	_ = f.Parse()
	return f.objects
}

func (f *File) collect(document int, at schemas.Path, value any) {
	items, isList := value.([]any)
	fields, isMap := value.(map[string]any)
	if isMap && strings.HasSuffix(Text(fields, "kind"), "List") {
		items, isList = fields["items"].([]any)
		at = at.Child("items")
	}
	if isList {
		for i, item := range items {
			f.collect(document, at.Index(i), item)
		}
	} else if isMap {
		f.objects = append(f.objects, &Object{Manifest{fields}, f, document, at, len(f.objects)})
	}
}

// Located puts the path, and the line if it is known, in front of an error.
func Located(path string, err error) error {
	var syntax *yamldoc.Error
	if errors.As(err, &syntax) {
		return fmt.Errorf("%s:%d: %s", path, syntax.Line, syntax.Problem)
	}
	return fmt.Errorf("%s: %w", path, err)
}
