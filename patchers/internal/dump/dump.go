// Package dump reads what kubectl get prints, an object at a time. A large
// cluster's List would take many gigabytes to parse as one document.
package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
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
	head, _ := text.Peek(512) // an error comes again with the next read
	if bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) {
		return readJSON(&meter{Reader: text}, visit)
	}
	return readYAML(&meter{Reader: text}, visit)
}

// item visits a parsed value. The items of a list such as PodList, straight
// from the API server, have no kind of their own.
func (visit Visitor) item(value any, list map[string]any) error {
	object, isMap := value.(map[string]any)
	if !isMap {
		return errors.New("this is not a Kubernetes object; save the output of kubectl get with -o yaml or -o json, and nothing else")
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
	return &yamldoc.Error{Line: line, Problem: err.Error()}
}

var errTooLarge = fmt.Errorf("one object is over %d MiB; save the dump as kubectl get -o yaml or -o json prints it", maxPiece>>20)

// meter counts the lines that pass, and limits the bytes not yet parsed.
type meter struct {
	io.Reader
	lines, pending int
}

func (m *meter) Read(buffer []byte) (int, error) {
	if m.pending > maxPiece {
		return 0, errTooLarge
	}
	n, err := m.Reader.Read(buffer)
	m.lines, m.pending = m.lines+bytes.Count(buffer[:n], []byte{'\n'}), m.pending+n
	return n, err
}
