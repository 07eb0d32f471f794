package inputs

import (
	"slices"
	"strings"
	"sync"
)

// maxSearches is how many names are looked for in the files' bytes. Past a few
// dozen, that costs more than parsing them all.
const maxSearches = 48

type index struct {
	mu    sync.Mutex
	kinds map[string]*kindIndex
}

type kindIndex struct {
	files []*File
	// The rest is nil until a name is looked for.
	unparsed []*File
	searched map[string]bool
	named    map[string][]*Object
}

// Named finds the objects of a kind and name, as they are written, sorted by path.
// It parses only the files that could hold one.
func (s *Set) Named(kind, name string) []*Object {
	s.index.mu.Lock()
	defer s.index.mu.Unlock()
	of := s.indexOf(kind)
	if of.searched[name] {
		return of.named[name]
	}
	if of.searched == nil {
		of.unparsed, of.searched, of.named = slices.Clone(of.files), map[string]bool{}, map[string][]*Object{}
	}
	of.searched[name] = true
	of.unparsed = slices.DeleteFunc(of.unparsed, func(f *File) bool {
		if len(of.searched) <= maxSearches && !f.Holds(name) {
			return false
		}
		for _, o := range f.Objects() {
			if o.Kind() == kind {
				of.named[o.Name()] = append(of.named[o.Name()], o)
			}
		}
		return true
	})
	slices.SortStableFunc(of.named[name], func(a, b *Object) int { return strings.Compare(a.File.Abs, b.File.Abs) })
	return of.named[name]
}

func (s *Set) indexOf(kind string) *kindIndex {
	if s.index.kinds == nil {
		s.index.kinds = map[string]*kindIndex{}
	}
	if s.index.kinds[kind] == nil {
		of := &kindIndex{}
		for _, f := range s.Files {
			if f.MayHold(kind) {
				of.files = append(of.files, f)
			}
		}
		s.index.kinds[kind] = of
	}
	return s.index.kinds[kind]
}

// OfKind lists the files that may hold an object of the kind. It parses none.
func (s *Set) OfKind(kind string) []*File {
	s.index.mu.Lock()
	defer s.index.mu.Unlock()
	return s.indexOf(kind).files
}
