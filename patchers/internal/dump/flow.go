package dump

import (
	"bytes"
	"strings"
)

// flowStyle follows a document in flow style, of which JSON is one form, by its brackets.
type flowStyle struct {
	depth   int
	inItems bool
	// closer ends the quoted text or comment that is open.
	closer  byte
	escaped bool
	// previous is the last byte, and token the last that is not white space, quoted or a comment.
	previous, token byte
}

func (s *splitter) takeFlow(part []byte) error {
	for i, c := range part {
		s.piece = append(s.piece, c)
		if !s.flow.outsideText(c) {
			continue
		}
		switch c {
		case '{', '[':
			s.flow.depth++
			if s.flow.depth == 2 {
				key := bytes.TrimRight(s.piece, "[:\" \t\r\n")
				s.flow.inItems = c == '[' && bytes.HasSuffix(key, []byte("items"))
			}
		case '}', ']':
			s.flow.depth--
			if s.flow.depth == 0 {
				return s.endFlow(part[i+1:])
			}
		case ',':
			if s.flow.depth == 2 && s.flow.inItems && len(s.piece) > pieceSize {
				s.piece = append(s.piece[:len(s.piece)-1], "]}"...)
				if err := s.parse(); err != nil {
					return err
				}
				s.piece = append(s.piece, `{"items": [`...)
			}
		}
	}
	return nil
}

// endFlow ends the document at its last bracket, as JSON has no --- before the next.
func (s *splitter) endFlow(rest []byte) error {
	if err := s.endDocument(); err != nil || len(rest) == 0 {
		return err
	}
	return s.take(rest)
}

// outsideText takes the next byte, and says whether it is neither quoted nor in a comment.
func (f *flowStyle) outsideText(c byte) bool {
	const space = " \t\r\n"
	previous, wasInText := f.previous, f.closer != 0
	f.previous = c
	switch {
	case f.escaped:
		f.escaped = false
	case wasInText:
		f.escaped = c == '\\' && f.closer == '"'
		if c == f.closer {
			f.closer = 0
		}
	case c == '#' && strings.IndexByte(space+"{[,", previous) >= 0:
		f.closer = '\n'
	// A quote inside a plain value, as in it's, opens nothing.
	case (c == '"' || c == '\'') && strings.IndexByte("{[,:", f.token) >= 0:
		f.closer = c
	case strings.IndexByte(space, c) < 0:
		f.token = c
	}
	return !wasInText && f.closer == 0
}
