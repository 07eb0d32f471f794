// Package dump reads what kubectl get prints, an object at a time. A large
// cluster's List would take many gigabytes to parse as one document.
package dump

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// maxPiece limits what is parsed at once. No object in a cluster comes near it.
const maxPiece = 32 << 20

// Visitor receives each object. Its error ends the reading.
type Visitor func(object map[string]any) error

// Read visits the objects in YAML or JSON: a List, several of them, or single
// objects. An error in the text is a *yamldoc.Error.
func Read(r io.Reader, visit Visitor) error {
	// Windows PowerShell saves a command's output as UTF-16.
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 64<<10)
	s := &splitter{visit: visit}
	for {
		// JSON may be one line of any length, so a line comes in parts.
		part, err := text.ReadSlice('\n')
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
			return errorAt(s.line(), err)
		}
		if len(part) == 0 {
			return s.endDocument()
		}
		if err := s.take(part); err != nil {
			return err
		}
		if len(s.piece) > maxPiece {
			return errorAt(s.line(), errTooLarge)
		}
	}
}

// document visits an object or a list's items, and says where it failed.
func (visit Visitor) document(value any, header map[string]any) (schemas.Path, error) {
	if value == nil {
		return nil, nil
	}
	list, _ := value.(map[string]any)
	if _, isList := list["items"]; !isList {
		return nil, visit.item(value, nil)
	}
	// A long list has its kind in only one of its pieces.
	for _, key := range []string{"kind", "apiVersion"} {
		header[key] = cmp.Or(schemas.Path{key}.Text(list), schemas.Path{key}.Text(header))
	}
	for i, item := range (schemas.Path{"items"}).List(list) {
		if err := visit.item(item, header); err != nil {
			return schemas.Path{"items"}.Index(i), err
		}
	}
	return nil, nil
}

// item visits a parsed value. The items of a list such as PodList, straight
// from the API server, have no kind of their own.
func (visit Visitor) item(value any, list map[string]any) error {
	object, isMap := value.(map[string]any)
	if !isMap {
		return errors.New("this is not a Kubernetes object; " +
			"save the output of kubectl get with -o yaml or -o json, and nothing else")
	}
	if kind, _ := list["kind"].(string); object["kind"] == nil && kind != "" && kind != "List" {
		object["kind"], object["apiVersion"] = strings.TrimSuffix(kind, "List"), list["apiVersion"]
	}
	if object["kind"] == nil {
		return errors.New("this object has no kind; save the whole output of kubectl get with -o yaml or -o json")
	}
	return visit(object)
}

func errorAt(line int, err error) error {
	if err == nil {
		return nil
	}
	return &yamldoc.Error{Line: line, Problem: err.Error()}
}

var (
	errTooLarge = fmt.Errorf("one object is over %d MiB; save the dump as kubectl get -o yaml or -o json prints it",
		maxPiece>>20)
	errCutShort = errors.New("the text ends in the middle, so the dump was cut short; save it again")
)
