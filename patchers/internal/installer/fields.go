package installer

import (
	"maps"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

var (
	atName        = schemas.Path{"metadata", "name"}
	atNamespace   = schemas.Path{"metadata", "namespace"}
	atAnnotations = schemas.Path{"metadata", "annotations"}
)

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
func annotatedMarks(object Object, at schemas.Path, locate Locator) release.Marks {
	mark := func(name string) release.Mark {
		field := at.Child(name)
		_, present := field.In(object)
		return release.Mark{Text: field.Text(object), Present: present, At: locate.find(field)}
	}
	return release.Marks{
		Pin: mark(schemas.PinAnnotation), Record: mark(schemas.ManagedAnnotation), Allow: mark(schemas.AllowAnnotation),
	}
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

// set makes the maps on the way to a value, and with an empty one takes out those that it made.
func (f *fields) set(at schemas.Path, value any) {
	present, _ := at.In(f.object)
	switch {
	case len(at) == 0:
		f.object, _ = value.(Object)
	case !values.IsEmpty(value):
		f.remember(at)
		f.object = at.With(f.object, value)
	case !values.IsEmpty(present):
		f.vacate(at)
	}
}

// remember notes the placeholder at a path, or at its nearest ancestor that exists.
func (f *fields) remember(at schemas.Path) {
	for ; len(at) > 0; at = at[:len(at)-1] {
		if present, exists := at.In(f.object); exists {
			if values.IsEmpty(present) {
				f.empty[at.String()] = present
			}
			return
		}
	}
}

func (f *fields) vacate(at schemas.Path) {
	for ; len(at) > 0; at = at[:len(at)-1] {
		if placeholder, had := f.empty[at.String()]; had {
			f.object = at.With(f.object, placeholder)
			delete(f.empty, at.String())
			return
		}
		f.object = at.Without(at.With(f.object, Object{})) // an item of a list stays
		if parent, _ := at[:len(at)-1].In(f.object); !values.IsEmpty(parent) {
			return
		}
	}
}

// annotate writes the plan's marks. It comes last, since the record holds the placeholders.
func (f *fields) annotate(at schemas.Path, plan Plan) {
	found, _ := at.In(f.object)
	present, _ := found.(Object)
	annotations := Object{}
	maps.Copy(annotations, present)
	delete(annotations, schemas.PinAnnotation)
	delete(annotations, schemas.ManagedAnnotation)
	if plan.Pin != "" {
		annotations[schemas.PinAnnotation] = plan.Pin
	}
	if plan.Record != nil {
		f.remember(at)
		record := *plan.Record
		record.Empty = f.empty
		annotations[schemas.ManagedAnnotation] = record.String()
	}
	f.set(at, annotations)
}
