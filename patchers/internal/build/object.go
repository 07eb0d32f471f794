package build

import (
	"slices"
	"strings"
	"sync"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/variables"
)

// Object is a manifest as a cluster gets it, except that its variables are not filled in.
type Object struct {
	inputs.Manifest
	// Build is nil for an object in a file that no build holds.
	Build *Build

	repository *Repository
	// trace is what kustomize carried of the source.
	trace   string
	tracing sync.Once
	source  *inputs.Object
	// implied is the file that implies an object which is written nowhere.
	implied *inputs.File
}

// Loose is the object as it is written, whatever builds it.
func (r *Repository) Loose(source *inputs.Object) *Object {
	return &Object{Manifest: source.Manifest, repository: r, source: source}
}

// Source is the object as it is written. It is nil for one that a generator makes.
func (o *Object) Source() *inputs.Object {
	o.tracing.Do(func() {
		if o.source == nil && o.Build != nil {
			o.source = o.findSource()
		}
	})
	return o.source
}

func (o *Object) findSource() *inputs.Object {
	var candidates []*inputs.Object
	var matches func(*inputs.Object) bool
	if trace := strings.SplitN(o.trace, "\n", 4); len(trace) == 4 && o.repository.File(trace[3]) != nil {
		candidates = o.repository.File(trace[3]).Objects()
		matches = func(c *inputs.Object) bool {
			return c.Kind() == trace[0] && c.Namespace() == trace[1] && c.Name() == trace[2]
		}
	} else {
		// A merge patch that replaces the metadata drops the trace, and keeps the name.
		candidates = o.Build.Written(o.Kind())
		matches = func(c *inputs.Object) bool { return c.Name() == o.Name() }
	}
	if i := slices.IndexFunc(candidates, matches); i >= 0 {
		return candidates[i]
	}
	return nil
}

// Variables are those that Flux fills the object in with.
func (o *Object) Variables() variables.Set {
	if o.Build == nil {
		return variables.Set{}.For(o.Value)
	}
	return o.Build.Variables().For(o.Value)
}

// Filled is the object with its variables filled in. What is not known is marked.
func (o *Object) Filled() inputs.Manifest {
	return inputs.Manifest{Value: o.Variables().Fill(o.Value).(map[string]any)}
}

// BuildName is empty for an object that no build holds.
func (o *Object) BuildName() string {
	if o.Build == nil {
		return ""
	}
	return o.Build.Name()
}

// file is where the object is written, or else where its build starts.
func (o *Object) file() *inputs.File {
	switch {
	case o.implied != nil:
		return o.implied
	case o.Source() != nil:
		return o.Source().File
	}
	return o.Build.Start().File
}

// home is the file at which the object's cluster starts.
func (o *Object) home() string {
	if o.Build != nil {
		return o.Build.home
	}
	return o.file().Abs
}
