package inputs

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/farrier-io/farrier/patchers/limit"
)

// Given is a file as a caller has it.
type Given struct {
	// Path uses forward slashes.
	Path string
	Data []byte
	// Found marks a file that was met in a folder, not named. It is skipped if it is no manifest.
	Found bool
	// Template marks one that was found and is known to be a template. It is never parsed.
	Template bool
}

// Disk is the rest of the folders that the files come from. The zero value has nothing.
type Disk struct {
	// Dir is the absolute path in which relative ones start.
	Dir string
	// Unread lists the manifests that were found and left out.
	Unread []string
	// Links has the path of each file that was met again, by the other path.
	Links map[string]string
	// Read gets a file that another names.
	Read func(path string) ([]byte, error)
	// GitConfig gets the configuration of the Git repository that holds a file. It may hold credentials.
	GitConfig func(path string) []byte
}

// Set is the files of one run. It is safe for concurrent use.
type Set struct {
	// Files are the given ones, in their order.
	Files []*File

	*shared
	// edited has the files that differ from the disk's, by absolute path.
	edited map[string]*File
	index  index
}

// shared is what a set has in common with its edited forms. Its keys are absolute paths.
type shared struct {
	disk     Disk
	tally    *limit.Tally
	exceeded atomic.Pointer[error]
	folders  func() folders

	given  map[string]*File
	unread map[string]bool
	links  map[string]string

	mu sync.Mutex
	// read has nil for a path that holds no file.
	read map[string]*File
}

// New gathers the files. Parsing them counts towards the tally.
func New(files []Given, disk Disk, tally *limit.Tally) *Set {
	s := &Set{shared: &shared{
		disk: disk, tally: tally, given: make(map[string]*File, len(files)),
		unread: make(map[string]bool, len(disk.Unread)), links: map[string]string{}, read: map[string]*File{},
	}}
	for _, given := range files {
		f := s.newFile(given)
		s.Files, s.given[f.Abs] = append(s.Files, f), f
	}
	for _, name := range disk.Unread {
		s.unread[s.Abs(name)] = true
	}
	for link, target := range disk.Links {
		if s.Abs(link) != s.Abs(target) {
			s.links[s.Abs(link)] = s.Abs(target)
		}
	}
	s.folders = sync.OnceValue(s.listFolders)
	return s
}

func (s *shared) newFile(given Given) *File {
	return &File{Path: given.Path, Abs: s.Abs(given.Path), Data: given.Data, Found: given.Found, set: s, tally: s.tally}
}

func isAbs(name string) bool {
	return path.IsAbs(name) || filepath.IsAbs(name)
}

// Abs is the path from the root of a file that the user gave.
func (s *shared) Abs(name string) string {
	if isAbs(name) {
		return path.Join("/", name)
	}
	return path.Join("/", s.disk.Dir, name)
}

// Shown is an absolute path in the form in which the user gave theirs.
func (s *Set) Shown(abs string) string {
	if len(s.Files) > 0 && isAbs(s.Files[0].Path) {
		return strings.TrimPrefix(abs, strings.TrimSuffix(s.Files[0].Abs, s.Files[0].Path))
	}
	relative, _ := filepath.Rel(s.Abs("."), abs) // both start at the root
	return filepath.ToSlash(relative)
}

// Real follows a link.
func (s *Set) Real(abs string) string {
	if target, isLink := s.links[abs]; isLink {
		return target
	}
	return abs
}

// Listed says whether a file was given, or found and left out. It does not look at the disk.
func (s *Set) Listed(abs string) bool {
	abs = s.Real(abs)
	return s.given[abs] != nil || s.unread[abs]
}

// LeftOut says whether the file was found to hold nothing that Farrier looks for.
func (s *Set) LeftOut(abs string) bool {
	return s.unread[s.Real(abs)]
}

// File is the one at an absolute path, given or on the disk. It is nil if there is none.
func (s *Set) File(abs string) *File {
	if f := s.edited[s.Real(abs)]; f != nil {
		return f
	}
	return s.Original(abs)
}

// Original is File before any edit.
func (s *Set) Original(abs string) *File {
	abs = s.Real(abs)
	if s.given[abs] != nil || s.disk.Read == nil {
		return s.given[abs]
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	f, asked := s.read[abs]
	if asked || s.Err() != nil {
		return f
	}
	data, err := s.disk.Read(s.Shown(abs))
	if err == nil {
		f = s.newFile(Given{Path: s.Shown(abs), Data: data, Found: true})
		s.Count(limit.Bytes, len(data))
	}
	s.read[abs] = f
	return f
}

// GitConfig is that of the repository which holds the file at an absolute path, or nil.
func (s *Set) GitConfig(abs string) []byte {
	if s.disk.GitConfig == nil {
		return nil
	}
	return s.disk.GitConfig(s.Shown(abs))
}

// With is the set with other data in some of its files.
func (s *Set) With(changes map[*File][]byte) *Set {
	changed := &Set{Files: slices.Clone(s.Files), shared: s.shared, edited: map[string]*File{}}
	maps.Copy(changed.edited, s.edited)
	for f, data := range changes {
		changed.edited[f.Abs] = s.newFile(Given{Path: f.Path, Data: data, Found: f.Found})
		changed.edited[f.Abs].tally = nil // the file counts once, as it was given
	}
	for i, f := range changed.Files {
		changed.Files[i] = changed.File(f.Abs)
	}
	return changed
}

// Again finds an object of the set before its edit. It is nil if the object is gone.
func (s *Set) Again(o *Object) *Object {
	objects := s.File(o.File.Abs).Objects()
	if o.index >= len(objects) {
		return nil
	}
	return objects[o.index]
}

func byPath(a, b *File) int {
	return strings.Compare(a.Path, b.Path)
}

// Tally counts the run.
// An edited set has none, since it is the same input again.
func (s *Set) Tally() *limit.Tally {
	if s.edited != nil {
		return nil
	}
	return s.tally
}

// Caps are those of the run.
func (s *Set) Caps() limit.Caps {
	return s.tally.Caps()
}

// Count adds to the tally where no error can be returned. Err has it afterwards.
func (s *Set) Count(unit limit.Unit, amount int) {
	if s.edited == nil || unit == limit.BuildTime {
		s.exceed(s.tally.Add(unit, amount))
	}
}

func (s *shared) exceed(err error) {
	if err != nil {
		s.exceeded.CompareAndSwap(nil, &err)
	}
}

// Err is the first limit that the run has passed. What was looked up after it may be incomplete.
func (s *Set) Err() error {
	if err := s.exceeded.Load(); err != nil {
		return *err
	}
	return nil
}
