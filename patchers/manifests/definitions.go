package manifests

// Reading what a valuesFrom entry names.

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/schemas"
)

// datum is where a valuesFrom entry's data is kept: a key of an object, or a
// whole file that kustomize makes an object of.
type datum struct {
	object *object
	key    string
	whole  *File
}

// definition is one ConfigMap or Secret that an entry may mean.
type definition struct {
	patchers.Reference
	// value is the object, and key the entry's key in it.
	value patchers.Object
	key   string
	path  string
	// source is nil when there is nothing to edit.
	source *datum
}

// provider is a ConfigMap or Secret, written out or generated.
type provider interface {
	place() (path, namespace string)
	provide(r *repository, key string) definition
}

func keyOf(entry any) string {
	return schemas.ValuesReference{ValuesKey: text(entry, "valuesKey")}.Key()
}

func (r *repository) providers(entry any) []provider {
	name := [2]string{text(entry, "kind"), text(entry, "name")}
	var all []provider
	for _, o := range r.named[name] {
		if !r.isOverlay(o) {
			all = append(all, o)
		}
	}
	for _, g := range r.generated[name] {
		if g.decides(keyOf(entry)) {
			all = append(all, g)
		}
	}
	return all
}

// resolve gives the entry's nearest definitions, or else one that is unread.
func (r *repository) resolve(release *object, entry any) []definition {
	unread := definition{}
	found := slices.DeleteFunc(nearest(release, release.namespace(), r.providers(entry), provider.place), func(p provider) bool {
		path, _ := p.place()
		anothers := r.isAnothers(release, path)
		if anothers {
			unread.Obstacle = obstacle("the one in " + path + " is another release's; pass the file that holds this one's")
		}
		return anothers
	})
	if len(found) == 0 {
		return []definition{unread}
	}
	return r.definitions(found, entry)
}

func (r *repository) definitions(providers []provider, entry any) []definition {
	all := make([]definition, len(providers))
	for i, p := range providers {
		all[i] = p.provide(r, keyOf(entry))
	}
	return all
}

func (o *object) provide(_ *repository, key string) definition {
	d := definition{key: key, path: o.file.Path}.reading(o.value)
	if d.State == patchers.Read {
		d.source, d.File = &datum{object: o, key: key}, o.file.Path
		if at, encoded := d.at(); !encoded {
			d.FirstLine = o.file.yaml.Documents[o.document].BlockLine(o.at.Child(at...))
		}
	}
	return d
}

// at is where the object keeps the key, and whether in base64.
func (d definition) at() (at schemas.Path, encoded bool) {
	at = schemas.Path{"stringData", d.key}
	if _, found := at.In(d.value); found {
		return at, false
	}
	return schemas.Path{"data", d.key}, text(d.value, "kind") == "Secret"
}

// reading is the definition as another object has it.
func (d definition) reading(object patchers.Object) definition {
	d.value, d.Reference = object, patchers.Reference{}
	at, encoded := d.at()
	value, found := at.In(object)
	content, valid := value.(string)
	data := []byte(content)
	if valid && encoded {
		var err error
		data, err = base64.StdEncoding.DecodeString(content)
		valid = err == nil
	}
	switch {
	case installer.Encrypted(object), holdsAny(data, "ENC[AES256_GCM,"): // SOPS can encrypt the data on its own
		d.Obstacle = obstacle("is encrypted; set the key in the release's own values")
	case !found:
		d.State = patchers.Missing
	case !valid:
		d.Obstacle = obstacle("is no string in " + d.path + ", or no base64 where it must be; correct it")
	default:
		d.State, d.Data = patchers.Read, data
	}
	return d
}

// holding is the definition with other data under its key.
func (d definition) holding(data []byte) definition {
	object, content := maps.Clone(d.value), string(data)
	at, encoded := d.at()
	if encoded {
		content = base64.StdEncoding.EncodeToString(data)
	}
	object[at[0]] = patchers.Object{d.key: content}
	return d.reading(object)
}

func obstacle(text string) *finding.Obstacle {
	cause, remedy, _ := strings.Cut(text, "; ")
	o := finding.Because(cause, finding.Do("%s", remedy))
	return &o
}
