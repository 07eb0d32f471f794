package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

type jsonStream struct {
	*json.Decoder
	meter *meter
	visit Visitor
}

func readJSON(m *meter, visit Visitor) error {
	s := jsonStream{json.NewDecoder(m), m, visit}
	for {
		err := s.open('{')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = s.document()
		}
		if err != nil {
			return s.locate(err)
		}
	}
}

func (s jsonStream) open(bracket json.Delim) error {
	token, err := s.Token()
	if err == nil && token != bracket {
		return fmt.Errorf("%s should come here; save the output of kubectl get, and nothing else", bracket)
	}
	return err
}

// document reads an object, or a list, from after its opening bracket.
func (s jsonStream) document() error {
	fields, isList := map[string]any{}, false
	for s.More() {
		key, err := s.Token()
		if err != nil {
			return err
		}
		var value any
		if key == "items" {
			isList, err = true, s.items(fields)
		} else {
			err = s.Decode(&value)
		}
		if err != nil {
			return err
		}
		fields[fmt.Sprint(key)] = value
	}
	if _, err := s.Token(); err != nil || isList {
		return err
	}
	s.meter.pending = 0
	return s.visit.item(fields, nil)
}

func (s jsonStream) items(list map[string]any) error {
	if err := s.open('['); err != nil {
		return err
	}
	for s.More() {
		var item any
		if err := s.Decode(&item); err != nil {
			return err
		}
		s.meter.pending = 0
		if err := s.visit.item(item, list); err != nil {
			return err
		}
	}
	_, err := s.Token()
	return err
}

// locate names the line that the decoder has reached: the first of an object
// that does not parse, the last of one that is refused.
func (s jsonStream) locate(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errorAt(s.meter.lines+1, errors.New("the JSON ends early, so the dump was cut short; save it again"))
	}
	if _, syntax := errors.AsType[*json.SyntaxError](err); syntax {
		err = fmt.Errorf("not valid JSON from here on: %w; save the dump again", err)
	}
	ahead, _ := io.ReadAll(s.Buffered()) // it reads from memory
	return errorAt(1+s.meter.lines-bytes.Count(bytes.TrimLeft(ahead, ", \t\r\n"), []byte{'\n'}), err)
}
