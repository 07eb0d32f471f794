package input

import (
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"github.com/farrier-io/farrier/patchers/manifests"
)

// Write replaces each file atomically, through any symbolic link, and keeps its
// mode. All are written out before the first is replaced, so that a full disk or
// a closed folder changes none.
func Write(changes []manifests.Change) error {
	pending := make([]*renameio.PendingFile, len(changes))
	for i, change := range changes {
		target := realPath(change.Path)
		file, err := renameio.NewPendingFile(target, renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(target)))
		if err != nil {
			return explain(change.Path, err)
		}
		defer func() { _ = file.Cleanup() }()
		if _, err := file.Write(change.After); err != nil {
			return explain(change.Path, err)
		}
		keepOwner(file.File, target)
		pending[i] = file
	}
	for i, file := range pending {
		if err := file.CloseAtomicallyReplace(); err != nil {
			return explain(changes[i].Path, err)
		}
	}
	return nil
}

// keepOwner matters to root in a container. Anyone else may not give a file away.
func keepOwner(file *os.File, original string) {
	if info, err := os.Stat(original); err == nil {
		if owner, known := info.Sys().(*syscall.Stat_t); known {
			_ = file.Chown(int(owner.Uid), int(owner.Gid))
		}
	}
}
