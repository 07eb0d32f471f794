package input

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/farrier-io/farrier/patchers/manifests"
	"github.com/farrier-io/farrier/schemas"
)

// stagedPattern names a file's new text while it waits beside the file.
const stagedPattern = ".farrier-*.tmp"

// Write replaces each file atomically, through any symbolic link, and keeps its
// mode. All are written out before the first is replaced, so that a full disk, a
// closed folder, a file saved meanwhile or an ended context changes none.
func Write(ctx context.Context, changes []manifests.Change) error {
	j, err := prepare(ctx, changes)
	if err != nil {
		j.discard()
		return fmt.Errorf("%w; no file was changed", err)
	}
	for i, r := range j.replacements {
		err := r.apply()
		if err != nil && i == 0 {
			j.discard()
			return fmt.Errorf("%w; no file was changed", err)
		} else if err != nil {
			return fmt.Errorf("%w; other files were changed, so run the command again to finish", err)
		}
	}
	j.close()
	return nil
}

// prepare does all that can be done with no file changed.
func prepare(ctx context.Context, changes []manifests.Change) (j journal, err error) {
	byTurn := func(a, b manifests.Change) int { return turn(a) - turn(b) }
	changes = slices.SortedStableFunc(slices.Values(changes), byTurn)
	removeStale(changes)
	for _, change := range changes {
		if ctx.Err() != nil {
			return j, errors.New("interrupted")
		}
		staged, err := stage(change)
		if staged != "" {
			next := replacement{Path: change.Path, Staged: staged, Before: digest(change.Before)}
			j.replacements = append(j.replacements, next)
		}
		if err != nil {
			return j, explain(change.Path, err)
		}
	}
	if len(changes) < 2 {
		return j, nil
	}
	for _, r := range j.replacements {
		if err := r.verify(); err != nil {
			return j, err
		}
	}
	// Beside a release, since the next run is sure to read that.
	release := max(slices.IndexFunc(changes, func(c manifests.Change) bool { return turn(c) != 0 }), 0)
	err = j.save(filepath.Dir(changes[release].Path))
	return j, err
}

// turn has a record written before the values that it describes, and deleted after them.
// So even with the journal lost, no run takes Farrier's values for the user's.
func turn(change manifests.Change) int {
	switch record := []byte(schemas.ManagedAnnotation); {
	case bytes.Contains(change.After, record):
		return -1
	case bytes.Contains(change.Before, record):
		return 1
	}
	return 0
}

// removeStale deletes what a run that was killed has staged.
func removeStale(changes []manifests.Change) {
	folders := map[string]bool{}
	for _, change := range changes {
		folders[filepath.Dir(realPath(change.Path))] = true
	}
	for folder := range folders {
		children, _ := os.ReadDir(folder)
		for _, child := range children {
			if isStaged(child.Name()) {
				_ = os.Remove(filepath.Join(folder, child.Name()))
			}
		}
	}
}

func isStaged(name string) bool {
	matches, _ := filepath.Match(stagedPattern, name)
	return matches
}

// stage writes the new text beside the file. It returns the name of what it made, even with an error.
func stage(change manifests.Change) (name string, err error) {
	target := realPath(change.Path)
	info, err := os.Stat(change.Path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", errNotRegular
	}
	file, err := os.CreateTemp(filepath.Dir(target), stagedPattern)
	if err != nil {
		return "", err
	}
	defer file.Close()
	// This matters to root in a container. Anyone else may not give a file away.
	if owner, known := info.Sys().(*syscall.Stat_t); known {
		_ = file.Chown(int(owner.Uid), int(owner.Gid))
	}
	_, err = file.Write(change.After)
	return filepath.Base(file.Name()), cmp.Or(err, file.Chmod(info.Mode().Perm()), file.Sync(), file.Close())
}
