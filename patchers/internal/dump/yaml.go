package dump

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// pieceSize is how much of a List is gathered before it is parsed.
const pieceSize = 256 << 10

const itemsLine = "items:\n"

// splitter cuts YAML, by its lines alone, into pieces that parse on their own:
// between documents, and between the items of a long List.
type splitter struct {
	visit Visitor
	meter *meter
	piece []byte
	// before counts the lines of the file before the piece's first.
	before, line int

	// These describe the current document.
	hasVersion, hasKind, hasItems, inItems bool
	// dash starts each item, with its indentation.
	dash []byte
}

func readYAML(m *meter, visit Visitor) error {
	s := &splitter{visit: visit, meter: m}
	for lines := bufio.NewReader(m); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return errorAt(s.line+1, err)
		}
		if len(line) == 0 {
			return s.endDocument()
		}
		if err := s.take(line); err != nil {
			return err
		}
	}
}

func (s *splitter) take(line []byte) (err error) {
	starts := func(prefix string) bool { return bytes.HasPrefix(line, []byte(prefix)) }
	switch {
	// Output appended to a file with >> has no --- before it.
	case starts("---"), starts("apiVersion:") && s.hasVersion:
		err = s.endDocument()
	case s.startsItem(line) && len(s.piece) > pieceSize:
		err = s.parse()
		s.piece, s.before = append(s.piece, itemsLine...), s.before-1
	}
	if !bytes.ContainsAny(line[:1], " \t\r\n#-") {
		s.inItems = starts("items:")
		s.hasItems = s.hasItems || s.inItems
		s.hasKind = s.hasKind || starts("kind:")
		s.hasVersion = s.hasVersion || starts("apiVersion:")
	}
	s.piece, s.line = append(s.piece, line...), s.line+1
	return err
}

func (s *splitter) startsItem(line []byte) bool {
	if !s.inItems {
		return false
	}
	if text := bytes.TrimLeft(line, " "); s.dash == nil && bytes.HasPrefix(text, []byte("- ")) {
		s.dash = bytes.Clone(line[:len(line)-len(text)+2])
		return false
	}
	return s.dash != nil && bytes.HasPrefix(line, s.dash)
}

func (s *splitter) endDocument() error {
	if err := s.parse(); err != nil {
		return err
	}
	// kubectl prints a List's kind after its items.
	if s.hasItems && !s.hasKind {
		return errorAt(s.line, errors.New("the list ends with no kind: List, so the dump was cut short; save it again"))
	}
	*s = splitter{visit: s.visit, meter: s.meter, piece: s.piece, before: s.before, line: s.line}
	return nil
}

// parse visits what the piece holds, and empties it.
func (s *splitter) parse() error {
	before := s.before
	file, err := yamldoc.Parse(s.piece)
	if located, ok := errors.AsType[*yamldoc.Error](err); ok {
		located.Line += before
	}
	if err != nil {
		return err
	}
	s.piece, s.before, s.meter.pending = s.piece[:0], s.line, 0
	for _, document := range file.Documents {
		if at, err := s.visit.document(document.Value); err != nil {
			return errorAt(before+document.Line(at), err)
		}
	}
	return nil
}

// document visits an object or a list's items, and says where it failed.
func (visit Visitor) document(value any) (schemas.Path, error) {
	list, _ := value.(map[string]any)
	held, isList := list["items"]
	if value == nil {
		return nil, nil
	} else if !isList {
		return nil, visit.item(value, nil)
	}
	items, _ := held.([]any)
	for i, item := range items {
		if err := visit.item(item, list); err != nil {
			return schemas.Path{"items"}.Index(i), err
		}
	}
	return nil, nil
}
