package installer

import (
	"maps"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

var atAnnotations = schemas.Path{"metadata", "annotations"}

// Locator finds a field of an object in its file.
type Locator func(schemas.Path) finding.Place

// find also serves an object that is in no file.
func (l Locator) find(at schemas.Path) finding.Place {
	var place finding.Place
	if l != nil {
		place = l(at)
	}
	place.Path = at
	return place
}

// annotatedMarks reads the marks of an object that keeps them in annotations.
func annotatedMarks(object Object, locate Locator) release.Marks {
	mark := func(name string) release.Mark {
		_, present := atAnnotations.Child(name).In(object)
		return release.Mark{Text: atAnnotations.Child(name).Text(object), Present: present, At: locate.find(atAnnotations.Child(name))}
	}
	return release.Marks{Pin: mark(schemas.PinAnnotation), Record: mark(schemas.ManagedAnnotation), Allow: mark(schemas.AllowAnnotation)}
}

// fields edits an installer's object. It remembers each placeholder that it fills,
// such as values: {}, and puts that back when the field is empty again.
type fields struct {
	object Object
	empty  map[string]any
}

func newFields(object Object, plan Plan) *fields {
	f := &fields{object: object, empty: map[string]any{}}
	maps.Copy(f.empty, plan.Earlier.Empty)
	return f
}

func (f *fields) set(at schemas.Path, value any) {
	present, exists := at.In(f.object)
	placeholder, had := f.empty[at.String()]
	switch {
	case !values.IsEmpty(value):
		if exists && values.IsEmpty(present) {
			f.empty[at.String()] = present
		}
		f.object = at.With(f.object, value)
	case values.IsEmpty(present):
	case had:
		f.object = at.With(f.object, placeholder)
		delete(f.empty, at.String())
	default:
		f.object = at.Without(f.object)
	}
}

// annotate writes the plan's marks. It comes last, since the record holds the placeholders.
func (f *fields) annotate(plan Plan) {
	found, exists := atAnnotations.In(f.object)
	present, _ := found.(Object)
	annotations := maps.Clone(present)
	maps.DeleteFunc(annotations, func(name string, _ any) bool {
		return name == schemas.PinAnnotation || name == schemas.ManagedAnnotation
	})
	if plan.Pin != "" {
		annotations = schemas.Path{schemas.PinAnnotation}.With(annotations, plan.Pin)
	}
	if plan.Record != nil {
		if exists && len(present) == 0 {
			f.empty[atAnnotations.String()] = found
		}
		record := *plan.Record
		record.Empty = f.empty
		annotations = schemas.Path{schemas.ManagedAnnotation}.With(annotations, record.String())
	}
	f.set(atAnnotations, annotations)
}
