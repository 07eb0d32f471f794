package input

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/farrier-io/farrier/patchers/manifests"
)

// Set is what some paths hold.
type Set struct {
	// Files are in the order of the paths, and by name within a folder.
	Files []manifests.File
	// Skipped are large files, and links to folders.
	Skipped []manifests.Skipped
	// Disk has the rest of the folders, for the builds.
	Disk manifests.Disk
	// roots are the real folders that the paths open up.
	roots []string
}

// location is a path as it is shown, and as it really is.
type location struct {
	path, actual string
	// template says that the file is known to be one.
	template bool
}

type entry struct {
	manifests.File
	err error
}

type walker struct {
	stdin   io.Reader
	readers errgroup.Group
	entries []*entry
	// seen has the shown path for each real one, so that no file is patched twice.
	seen map[string]string
	// again has the path that a file was first met by, for each other path to it.
	again map[string]string
	// links lead to folders. Following one could write outside the paths.
	links []location
	// kept counts the bytes of the files that stay in memory.
	kept atomic.Int64
}

// Walk reads files, folders and standard input.
func Walk(paths []string, stdin io.Reader) (*Set, error) {
	w, set := &walker{stdin: stdin, seen: map[string]string{}, again: map[string]string{}}, &Set{}
	dir, _ := os.Getwd() // without it, paths are only relative to each other
	set.Disk = manifests.Disk{Dir: filepath.ToSlash(dir), Links: w.again, Read: set.readNamed, GitConfig: gitConfig}
	w.readers.SetLimit(min(2*runtime.GOMAXPROCS(0), maxReaders))
	var failures []error
	for _, path := range paths {
		actual := realPath(path)
		if info, err := os.Stat(path); path == Stdin || err != nil || !info.IsDir() {
			w.read(false, location{path: path, actual: actual})
			set.roots = append(set.roots, filepath.Dir(actual))
			continue
		}
		failures = append(failures, w.folder(filepath.Clean(path), actual, false))
		set.roots = append(set.roots, actual)
	}
	_ = w.readers.Wait() // each entry keeps its own error, so that all are reported
	if w.kept.Load() > maxRunSize {
		return nil, errRunTooLarge
	}
	for _, e := range w.entries {
		switch {
		case e.Template && (e.err != nil || e.Data == nil):
		case e.Found && errors.Is(e.err, errTooLarge):
			set.skip(e.Path, "it is larger than 32 MiB, the limit for a file", "split it")
		case e.err != nil:
			failures = append(failures, e.err)
		case e.Data != nil:
			set.Files = append(set.Files, e.File)
		default:
			set.Disk.Unread = append(set.Disk.Unread, e.Path)
		}
	}
	for _, link := range w.links {
		if w.seen[link.actual] == "" {
			const remedy = "if that holds manifests, pass it as a path too"
			set.skip(filepath.ToSlash(link.path), "it is a symbolic link to a folder", remedy)
		}
	}
	return set, errors.Join(failures...)
}

func (s *Set) skip(path, cause, remedy string) {
	s.Skipped = append(s.Skipped, manifests.Skipped{Path: path, Cause: cause, Remedy: remedy})
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	absolute, _ := filepath.Abs(path)
	return absolute
}

// folder takes all the files for templates if it is a chart's folder of them.
func (w *walker) folder(path, actual string, templates bool) error {
	children, err := os.ReadDir(path)
	if err != nil {
		return explain(path, err)
	}
	w.seen[actual] = path
	isChart := slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == "Chart.yaml" })
	var files []location
	var failures []error
	flush := func() { w.read(true, files...); files = nil }
	for _, child := range children {
		name := child.Name()
		childPath, childActual := filepath.Join(path, name), filepath.Join(actual, name)
		switch {
		case child.IsDir() && name == ".git":
		case child.IsDir():
			flush()
			failures = append(failures, w.folder(childPath, childActual, templates || isChart && name == "templates"))
		case templates || slices.Contains(templateExtensions, filepath.Ext(name)):
			if child.Type().IsRegular() {
				files = append(files, location{childPath, childActual, true})
			}
		case child.Type()&fs.ModeSymlink != 0:
			target := location{path: childPath, actual: realPath(childPath)}
			if info, err := os.Stat(childPath); err == nil && info.IsDir() {
				w.links = append(w.links, target)
			} else if err == nil && info.Mode().IsRegular() && mayBeManifest(name) {
				files = append(files, target)
			}
		case child.Type().IsRegular() && mayBeManifest(name):
			files = append(files, location{path: childPath, actual: childActual})
		}
	}
	flush()
	return errors.Join(failures...)
}

var templateExtensions = []string{".gotmpl", ".j2", ".tpl", ".tmpl", ".tftpl"}

func mayBeManifest(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml" || extension == ".json" || name == "Kustomization"
}

// read starts reading the files that are new.
func (w *walker) read(found bool, files ...location) {
	var batch []*entry
	for _, file := range files {
		shown := filepath.ToSlash(filepath.Clean(file.path))
		e := &entry{File: manifests.File{Path: shown, Found: found, Template: file.template}}
		if file.template { // it may be named too, and then counts as a manifest
			w.entries, batch = append(w.entries, e), append(batch, e)
		} else if first := w.seen[file.actual]; first == "" {
			w.seen[file.actual], w.entries, batch = shown, append(w.entries, e), append(batch, e)
		} else if first != shown {
			w.again[shown] = first
		}
	}
	for chunk := range slices.Chunk(batch, 32) {
		w.readers.Go(func() error {
			buffer := buffers.Get().(*[bufferSize]byte)
			defer buffers.Put(buffer)
			for _, e := range chunk {
				if w.kept.Load() > maxRunSize {
					break
				}
				if e.Found {
					e.readFound(buffer[:])
				} else {
					e.Data, e.err = Read(e.Path, w.stdin)
				}
				w.kept.Add(int64(len(e.Data)))
			}
			return nil
		})
	}
}

// bufferSize has room for nearly any manifest.
const bufferSize = 32 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// readFound keeps the data only of a file that could matter.
func (e *entry) readFound(buffer []byte) {
	e.Data, e.err = readRegular(e.Path, buffer)
	if !manifests.Relevant(e.File) {
		e.Data = nil
	} else if len(e.Data) <= len(buffer) {
		e.Data = slices.Clone(e.Data)
	}
}

// readNamed reads a file that a kustomization names. It must lie under one of
// the paths, so that a pull request cannot have any file read into a report.
func (s *Set) readNamed(path string) ([]byte, error) {
	actual := realPath(path)
	for _, root := range s.roots {
		if relative, err := filepath.Rel(root, actual); err == nil && filepath.IsLocal(relative) && path != Stdin {
			return Read(path, nil)
		}
	}
	return nil, fs.ErrNotExist
}
