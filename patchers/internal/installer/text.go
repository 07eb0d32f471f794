package installer

import (
	"errors"
	"fmt"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// Text is values that are kept as a text: a file, a string of YAML, or what an assignment assigns.
type Text struct {
	Data []byte
	// File holds the data, from line FirstLine on. That is 0 if its lines are not the file's.
	File      string
	FirstLine int
}

// read gives the layer its content. The layer has its name, its place and, for an assignment, its Reference.
func (t Text) read(layer release.Layer) (release.Layer, []finding.Finding) {
	var parsed *yamldoc.Values
	var err error
	if layer.Assigns() {
		layer.Layer, err = values.Targeted(layer.Reference, string(t.Data))
	} else if parsed, err = yamldoc.ParseValues(t.Data); err == nil {
		layer.Parsed, layer.Tree = parsed, parsed.Tree
	}
	layer.Locate = func(key schemas.Path) finding.Place {
		if parsed == nil {
			return t.place(layer, 1)
		}
		return t.place(layer, parsed.Line(key))
	}
	var syntax *yamldoc.Error
	switch {
	case err == nil:
		return layer, nil
	case layer.Variables.Changes(string(t.Data)):
		unread := finding.Because("cannot be read until Flux fills in its variables", finding.Do("write them out"))
		layer.Unread = &unread
		return layer, nil
	case !errors.As(err, &syntax):
		f := finding.New(schemas.CodeSchemaInvalid, t.place(layer, 1), "%v", err)
		return layer, []finding.Finding{f.Do("correct the path").Do("set literal: true")}
	case layer.Secret: // the cause may name a key
		f := finding.New(schemas.CodeSchemaInvalid, t.place(layer, syntax.Line), "not a valid YAML map")
		return layer, []finding.Finding{f.Do("correct it")}
	}
	f := finding.New(schemas.CodeSchemaInvalid, t.place(layer, syntax.Line), "%s", syntax.Problem)
	return layer, []finding.Finding{f}
}

func (t Text) place(layer release.Layer, line int) finding.Place {
	place := layer.Declared
	if t.FirstLine == 0 {
		place.Within = fmt.Sprintf("%s, line %d", layer.Name, line)
		return place
	}
	place.File, place.Line, place.Within = t.File, t.FirstLine+line-1, layer.Name
	return place
}
