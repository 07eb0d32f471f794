package build

import (
	"errors"
	"path"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// files has data by absolute path.
type files map[string][]byte

var errNotInput = errors.New("a file that it names is not among the inputs")

// fileSystem is all that a build can see. kustomize's own in-memory one refuses
// a name with a space or a plus in it.
type fileSystem struct {
	// FileSystem is empty. It answers the calls that a build does not make.
	filesys.FileSystem
	files   files
	folders map[string]bool
}

func newFileSystem(all files, top string) fileSystem {
	folders := map[string]bool{top: true}
	for name := range all {
		folders[path.Dir(name)] = true
	}
	return fileSystem{filesys.MakeFsInMemory(), all, folders}
}

func (f fileSystem) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	name = path.Clean(name)
	if f.folders[name] {
		return filesys.ConfirmedDir(name), "", nil
	}
	_, err := f.ReadFile(name)
	return filesys.ConfirmedDir(path.Dir(name)), path.Base(name), err
}

func (f fileSystem) ReadFile(name string) ([]byte, error) {
	data, exists := f.files[path.Clean(name)]
	if !exists {
		return nil, errNotInput
	}
	return data, nil
}
