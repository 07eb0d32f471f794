package dump

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
)

// pieceSize is how much of a List is gathered before it is parsed.
const pieceSize = 256 << 10

// splitter cuts text into pieces that yamldoc can parse on their own: between
// documents, and between the items of a long List. It interprets nothing.
type splitter struct {
	visit Visitor
	piece []byte
	// before counts the lines of the file before the piece's first.
	before int

	// These describe the current document.
	block  blockStyle
	flow   flowStyle
	header map[string]any
}

// blockStyle follows a document in block style, by its lines.
type blockStyle struct {
	started, hasVersion, hasKind, hasItems, inItems bool
	// dash starts each item, with its indentation.
	dash []byte
}

// line is the one on which the piece ends.
func (s *splitter) line() int {
	return s.before + 1 + bytes.Count(bytes.TrimSuffix(s.piece, []byte("\n")), []byte("\n"))
}

// take adds a line, or a part of one.
func (s *splitter) take(part []byte) error {
	startsLine := len(s.piece) == 0 || s.piece[len(s.piece)-1] == '\n'
	opens := bytes.HasPrefix(bytes.TrimSpace(part), []byte("{"))
	switch {
	case s.flow.depth > 0, opens && !s.block.started:
		return s.takeFlow(part)
	case startsLine:
		return s.takeLine(part)
	}
	s.piece = append(s.piece, part...)
	return nil
}

func (s *splitter) takeLine(line []byte) error {
	starts := func(prefix string) bool { return bytes.HasPrefix(line, []byte(prefix)) }
	// Output appended to a file with >> has no --- before it.
	if s.block.hasVersion && (starts("apiVersion:") || starts("{")) {
		if err := s.endDocument(); err != nil {
			return err
		}
		return s.take(line)
	}
	var err error
	if starts("---") {
		err = s.endDocument()
	} else if s.block.startsItem(line) && len(s.piece) > pieceSize {
		err = s.parse()
		s.piece, s.before = append(s.piece, "items:\n"...), s.before-1
	}
	b := &s.block
	if !bytes.ContainsAny(line[:1], " \t\r\n#-") {
		b.inItems = starts("items:")
		b.hasItems = b.hasItems || b.inItems
		b.hasKind = b.hasKind || starts("kind:")
		b.hasVersion = b.hasVersion || starts("apiVersion:")
	}
	content := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("---")))
	b.started = b.started || len(content) > 0 && content[0] != '#'
	s.piece = append(s.piece, line...)
	return err
}

func (b *blockStyle) startsItem(line []byte) bool {
	if !b.inItems {
		return false
	}
	text := bytes.TrimLeft(line, " ")
	if b.dash == nil && bytes.HasPrefix(text, []byte("- ")) {
		b.dash = bytes.Clone(line[:len(line)-len(text)+2])
		return false
	}
	return b.dash != nil && bytes.HasPrefix(line, b.dash)
}

func (s *splitter) endDocument() error {
	last := s.line()
	if s.flow.depth > 0 {
		return errorAt(last, errCutShort)
	}
	if err := s.parse(); err != nil {
		return err
	}
	// kubectl prints a List's kind after its items.
	if s.block.hasItems && !s.block.hasKind {
		return errorAt(last, errCutShort)
	}
	s.block, s.flow, s.header = blockStyle{}, flowStyle{}, nil
	return nil
}

// parse visits what the piece holds, and empties it.
func (s *splitter) parse() error {
	piece, before := s.piece, s.before
	s.piece, s.before = piece[:0], before+bytes.Count(piece, []byte("\n"))
	if s.header == nil {
		s.header = map[string]any{}
	}
	file, err := yamldoc.Parse(piece)
	// JSON allows some control characters that YAML does not, and a crashed container's message can hold any.
	var value any
	if err != nil && json.Unmarshal(piece, &value) == nil {
		_, err = s.visit.document(value, s.header)
		return errorAt(before+1, err)
	}
	if located, ok := errors.AsType[*yamldoc.Error](err); ok {
		located.Line += before
	}
	if err != nil {
		return err
	}
	for _, document := range file.Documents {
		if at, err := s.visit.document(document.Value, s.header); err != nil {
			return errorAt(before+document.Line(at), err)
		}
	}
	return nil
}
