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
	files map[string][]*File
	names map[string]*nameIndex
}

// nameIndex has the objects of one kind that have been looked for.
type nameIndex struct {
	unparsed []*File
	searched map[string]bool
	named    map[string][]*Object
}

// Named finds the objects of a kind and name, as they are written, sorted by path.
// It parses only the files that could hold one.
func (s *Set) Named(kind, name string) []*Object {
	s.index.mu.Lock()
	defer s.index.mu.Unlock()
	files := s.filesOf(kind)
	if len(files) == 0 {
		return nil
	}
	if s.index.names[kind] == nil {
		s.index.names[kind] = &nameIndex{
			unparsed: slices.Clone(files), searched: map[string]bool{}, named: map[string][]*Object{},
		}
	}
	of := s.index.names[kind]
	if of.searched[name] {
		return of.named[name]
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

func (s *Set) filesOf(kind string) []*File {
	files, known := s.index.files[kind]
	if known {
		return files
	}
	for _, f := range s.Files {
		if f.MayHold(kind) {
			files = append(files, f)
		}
	}
	if s.index.files == nil {
		s.index.files, s.index.names = make(map[string][]*File, 16), map[string]*nameIndex{}
	}
	s.index.files[kind] = files
	return files
}

// OfKind lists the files that may hold an object of the kind. It parses none.
func (s *Set) OfKind(kind string) []*File {
	s.index.mu.Lock()
	defer s.index.mu.Unlock()
	return s.filesOf(kind)
}
