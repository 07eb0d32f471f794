package manifests

// Reading what a valuesFrom entry names, and who else reads it.

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// nameHash is what kustomize appends to a generated name.
var nameHash = regexp.MustCompile(`-[2456789bcdfghkmt]{10}$`)

func readState(o *build.Object, in patchers.Input) state {
	s := state{Object: o, input: in}
	s.input.Release, s.input.References = o.Value, nil
	for i, entry := range o.List(atValuesFrom...) {
		found := lookUp(o, entry)
		reference, datum := readReference(found, keyOf(entry))
		if len(found.Objects) == 0 {
			reference.Obstacle = cmp.Or(renamed(o, entry), reference.Obstacle)
		}
		s.input.References, s.data = append(s.input.References, reference), append(s.data, datum)
		if name := steadyName(o, entry, found.Sole()); name != inputs.Text(entry, "name") {
			s.input.Release = atValuesFrom.Index(i).Child("name").With(s.input.Release, name)
		}
	}
	return s
}

// renamed explains an entry that misses its object, because kustomize has given that another name.
func renamed(o *build.Object, entry any) *finding.Obstacle {
	if o.Build == nil {
		return nil
	}
	for _, built := range o.Build.Objects(inputs.Text(entry, "kind")) {
		if name := inputs.Text(entry, "name"); built.WrittenName() == name && built.Name() != name {
			return because("is built as "+built.Name()+", which Flux will not find",
				finding.Do("give kustomize a nameReference for spec/valuesFrom/name, or set disableNameSuffixHash"))
		}
	}
	return nil
}

// steadyName is the entry's name as it is written. The record holds it, and a hash changes with each edit.
func steadyName(o *build.Object, entry any, found *build.Object) string {
	name := inputs.Text(entry, "name")
	named := func(written any) bool { return inputs.Text(written, "name") == name }
	if found == nil || o.Source() != nil && slices.ContainsFunc(o.Source().List(atValuesFrom...), named) {
		return nameHash.ReplaceAllString(name, "")
	}
	return found.WrittenName()
}

func lookUp(o *build.Object, entry any) build.Found {
	filled := o.Variables().String
	return o.Lookup(inputs.Text(entry, "kind"), filled(o.Namespace()), filled(inputs.Text(entry, "name")))
}

func keyOf(entry any) string {
	return schemas.ValuesReference{ValuesKey: inputs.Text(entry, "valuesKey")}.Key()
}

func because(cause string, remedies ...finding.Remedy) *finding.Obstacle {
	obstacle := finding.Because(cause, remedies...)
	return &obstacle
}

func readReference(found build.Found, key string) (patchers.Reference, *build.Datum) {
	switch {
	case found.Sole() != nil:
		return readKey(found.Sole(), key)
	case len(found.Objects) > 0:
		first, second := fileOf(found.Objects[0]).Path, fileOf(found.Objects[1]).Path
		cause := fmt.Sprintf("is defined more than once, in %s and %s", first, second)
		remedy := finding.Do("pass the kustomizations that say which one the release gets")
		return patchers.Reference{Obstacle: because(cause, remedy)}, nil
	case found.Anothers != "":
		cause := "cannot be read: the one of " + found.Anothers + " is another release's"
		return patchers.Reference{Obstacle: because(cause, finding.To(finding.SupplyFile))}, nil
	}
	return patchers.Reference{}, nil
}

func readKey(o *build.Object, key string) (patchers.Reference, *build.Datum) {
	at := schemas.Path{"stringData", key}
	if _, plain := at.In(o.Value); !plain {
		at = schemas.Path{"data", key}
	}
	value, found := at.In(o.Value)
	text, valid := value.(string)
	encoded := o.Kind() == "Secret" && at[0] == "data"
	data := []byte(text)
	if encoded {
		decoded, err := base64.StdEncoding.DecodeString(text)
		data, valid = decoded, valid && err == nil
	}
	switch {
	case installer.Encrypted(o.Value), inputs.Holds(data, "ENC[AES256_GCM,"): // SOPS can encrypt the data on its own
		return patchers.Reference{Obstacle: because("is encrypted", inlineRemedy)}, nil
	case !found:
		return patchers.Reference{State: patchers.Missing}, nil
	case !valid:
		cause := "is no string in " + fileOf(o).Path + ", or no base64 where it must be"
		return patchers.Reference{Obstacle: because(cause, finding.Do("correct it"))}, nil
	}
	set := o.Variables()
	if encoded {
		set = variables.Set{Knowledge: variables.Off} // Flux sees only the base64
	}
	reference := patchers.Reference{State: patchers.Read, Data: data, Variables: &set}
	datum := o.DatumOf(at, string(data))
	if datum != nil {
		reference.File, reference.FirstLine = datum.File.Path, 1
		if datum.Object != nil {
			reference.FirstLine = datum.Object.BlockLine(datum.At)
		}
	}
	reference.Locked = lockOf(o, datum)
	return reference, datum
}

var inlineRemedy = finding.Do("set the key in the release's own values")

func lockOf(o *build.Object, datum *build.Datum) *finding.Obstacle {
	switch {
	case datum == nil:
		remedy := finding.Do("keep that text in a file of its own")
		return because("comes from a generator's literals or an inline patch", remedy, inlineRemedy)
	case o.Value["immutable"] == true && !nameHash.MatchString(o.Name()): // with a hash, each edit makes a new one
		return because("is immutable, so the API server would refuse the edit", inlineRemedy)
	}
	return nil
}

// datumID is the same for a datum before and after its file is edited.
type datumID string

func idOf(d *build.Datum) datumID {
	if d.Object == nil {
		return datumID(d.File.Abs)
	}
	return datumID(d.Object.ID() + d.At.String())
}

// findReaders is put off until a plan would edit a ConfigMap, since it may take further builds.
func (r *run) findReaders(releases []*release) func() map[datumID]string {
	return sync.OnceValue(func() map[datumID]string {
		names := map[string]bool{}
		for _, rel := range releases {
			for _, entry := range atValuesFrom.List(rel.input.Release) {
				names[inputs.Text(entry, "name")] = true
			}
		}
		readers := map[datumID]string{}
		for _, o := range r.repo.Find(helmReleaseKind, orAll(slices.Collect(maps.Keys(names)), "valuesFrom")...) {
			if len(o.List(atValuesFrom...)) > 0 && !r.isOurs(o) {
				addReader(readers, o)
			}
		}
		return readers
	})
}

func (r *run) isOurs(o *build.Object) bool {
	in := r.read(o).input
	in.Charts, in.Check, in.Remove = nil, nil, true
	return patchers.Decide(in).Report.Chart != ""
}

func addReader(readers map[datumID]string, o *build.Object) {
	for _, entry := range o.List(atValuesFrom...) {
		for _, definition := range lookUp(o, entry).Objects {
			if _, datum := readKey(definition, keyOf(entry)); datum != nil {
				readers[idOf(datum)] = cmp.Or(readers[idOf(datum)], o.Name()+" in "+fileOf(o).Path)
			}
		}
	}
}

// decide plans a state, and leaves alone the values that another chart's release reads.
func (r *run) decide(s state, in patchers.Input) patchers.Plan {
	plan := patchers.Decide(in)
	if len(plan.References) == 0 || in.Remove {
		return plan
	}
	in.References = slices.Clone(in.References)
	shared := false
	for i := range plan.References {
		if reader := r.readers()[idOf(s.data[i])]; reader != "" {
			shared = true
			remedy := finding.Do("give each release its own")
			in.References[i].Locked = because("is also read by the release "+reader, remedy, inlineRemedy)
		}
	}
	if shared {
		return r.decide(s, in)
	}
	return plan
}

// setText gives what a valuesFrom entry names another text. The state may be of an edited repository.
func (r *run) setText(edits *inputs.Edits, s state, entry int, text []byte) {
	switch d := s.data[entry]; {
	case d == nil:
	case d.Object != nil:
		edits.Set(r.repo.Set.Again(d.Object), d.At, string(text))
	case holdsValues(s.Value, entry):
		edits.SetValues(r.repo.File(d.File.Abs), text)
	default:
		edits.Replace(r.repo.File(d.File.Abs), text)
	}
}
