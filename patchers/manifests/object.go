package manifests

import (
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

// file is an input, with its parsed form once something needs it.
type file struct {
	File
	tried   bool
	yaml    *yamldoc.File
	objects []*object
}

// object is a Kubernetes object in a file: a document, or an item of a List.
type object struct {
	file     *file
	document int
	at       schemas.Path
	value    patchers.Object
}

func (f *file) parse(tally *limit.Tally) (err error) {
	f.tried = true
	if f.yaml, err = yamldoc.ParseWithin(f.Data, tally); err != nil {
		return err
	}
	for i, document := range f.yaml.Documents {
		f.collect(i, nil, document.Value)
	}
	return nil
}

func (f *file) collect(document int, at schemas.Path, value any) {
	items, isList := value.([]any)
	fields, isMap := value.(patchers.Object)
	if isMap && strings.HasSuffix(text(fields, "kind"), "List") {
		items, isList = fields["items"].([]any)
		at = at.Child("items")
	}
	if isList {
		for i, item := range items {
			f.collect(document, at.Index(i), item)
		}
	} else if isMap {
		f.objects = append(f.objects, &object{f, document, at, fields})
	}
}

func text(value any, at ...string) string {
	return schemas.Path(at).Text(value)
}

func (o *object) text(at ...string) string {
	return text(o.value, at...)
}

func (o *object) list(at ...string) []any {
	return schemas.Path(at).List(o.value)
}

func (o *object) kind() string      { return o.text("kind") }
func (o *object) name() string      { return o.text("metadata", "name") }
func (o *object) namespace() string { return o.text("metadata", "namespace") }

func (o *object) inGroup(group string) bool {
	return strings.HasPrefix(o.text("apiVersion"), group+"/")
}

func (o *object) line(at schemas.Path) int {
	return o.file.yaml.Documents[o.document].Line(o.at.Child(at...))
}

// finding places a finding at a field of the object.
func (o *object) finding(at schemas.Path, finding schemas.Finding) schemas.Finding {
	finding.File, finding.Path, finding.Line = o.file.Path, at.String(), o.line(at)
	return finding
}
