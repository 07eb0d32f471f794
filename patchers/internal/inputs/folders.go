package inputs

import (
	"maps"
	"path"
	"slices"
	"strings"
)

type folders struct {
	// children has the sorted absolute paths in each folder.
	children map[string][]string
	top      string
}

func (s *Set) listFolders() folders {
	paths := make([]string, 0, len(s.Files)+len(s.disk.Unread))
	for _, f := range s.Files {
		paths = append(paths, f.Abs)
	}
	paths = slices.AppendSeq(paths, maps.Keys(s.unread))
	paths = slices.AppendSeq(paths, maps.Keys(s.links))
	all := folders{children: map[string][]string{}}
	for i, name := range paths {
		if i == 0 {
			all.top = path.Dir(name)
		}
		for !Under(name, all.top) {
			all.top = path.Dir(all.top)
		}
		for known := false; !known && name != "/"; name = path.Dir(name) {
			folder := path.Dir(name)
			known = all.children[folder] != nil
			all.children[folder] = append(all.children[folder], name)
		}
	}
	for _, children := range all.children {
		slices.Sort(children)
	}
	return all
}

// Children are the absolute paths of a folder's manifests and of its folders that hold some, sorted.
func (s *Set) Children(folder string) []string {
	return s.folders().children[folder]
}

// Top is the deepest folder that holds all the inputs.
func (s *Set) Top() string {
	return s.folders().top
}

// Under says whether an absolute path is the folder or lies in it.
func Under(name, folder string) bool {
	rest, found := strings.CutPrefix(name, folder)
	return found && (rest == "" || rest[0] == '/' || folder == "/")
}

// Closeness counts what two files' paths share. A repository often holds one
// name once for each cluster, and the nearest is the one that is meant.
func Closeness(a, b string) int {
	shared := 0
	for i := 0; i < len(a) && i < len(b) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			shared++
		}
	}
	switch {
	case a == b:
		return 2*shared + 2
	case strings.Count(b, "/") == shared: // one on the way up beats one down a side branch
		return 2*shared + 1
	}
	return 2 * shared
}
