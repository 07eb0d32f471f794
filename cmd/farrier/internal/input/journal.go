package input

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

const journalName = ".farrier-journal"

var errSavedMeanwhile = errors.New("was changed while Farrier worked on it; run the command again")

// journal lets the next run finish a write that was killed between two files.
// Until then, a release's record and its values in another file do not agree.
type journal struct {
	// path is empty until the journal is saved.
	path         string
	replacements []replacement
}

type replacement struct {
	// Path is relative to the journal's folder while it is saved.
	Path string `json:"path"`
	// Staged is the name of the new text, in the folder that the file really is in.
	Staged string `json:"staged"`
	// Before is the digest of the text that was read.
	Before string `json:"before"`
}

func digest(data []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

func (r replacement) stagedPath() string {
	return filepath.Join(filepath.Dir(realPath(r.Path)), r.Staged)
}

func (r replacement) verify() error {
	present, err := Read(r.Path, nil)
	if err == nil && digest(present) != r.Before {
		return fmt.Errorf("%s: %w", r.Path, errSavedMeanwhile)
	}
	return err
}

func (r replacement) apply() error {
	if err := r.verify(); err != nil {
		return err
	}
	if err := os.Rename(r.stagedPath(), realPath(r.Path)); err != nil {
		return explain(r.Path, errors.Unwrap(err))
	}
	return nil
}

func (j *journal) save(folder string) error {
	folder = realPath(folder)
	saved := slices.Clone(j.replacements)
	for i := range saved {
		saved[i].Path, _ = filepath.Rel(folder, realPath(saved[i].Path)) // both are absolute
	}
	data, _ := json.Marshal(saved)
	path := filepath.Join(folder, journalName)
	if err := renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(folder)); err != nil {
		return explain(folder, err)
	}
	j.path = path
	return nil
}

func (j *journal) close() {
	if j.path != "" {
		_ = os.Remove(j.path) // one that stays names no staged file, and so does nothing
	}
}

func (j *journal) discard() {
	j.close()
	for _, r := range j.replacements {
		_ = os.Remove(r.stagedPath())
	}
}

// Resume finishes the writes that an earlier run left half done among the files.
// It says whether there were any, in which case the files must be read again.
func (s *Set) Resume() (resumed bool, err error) {
	seen := map[string]bool{}
	for _, file := range s.Files {
		folder := filepath.Dir(file.Path)
		if seen[folder] {
			continue
		}
		seen[folder] = true
		path := filepath.Join(folder, journalName)
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if err := resume(realPath(path)); err != nil {
			return false, err
		}
		resumed = true
	}
	return resumed, nil
}

func resume(path string) error {
	data, err := Read(path, nil)
	if err != nil {
		return err
	}
	j := journal{path: path}
	foreign := func(r replacement) bool { return !isStaged(r.Staged) }
	if json.Unmarshal(data, &j.replacements) != nil || slices.ContainsFunc(j.replacements, foreign) {
		return fmt.Errorf("%s: is damaged; delete it, and check the files with git diff", path)
	}
	for i := range j.replacements {
		r := &j.replacements[i]
		r.Path = filepath.Join(filepath.Dir(path), r.Path)
		if _, err := os.Lstat(r.stagedPath()); err != nil {
			continue // it has been replaced
		}
		// A file that the user has changed or deleted since is left to the new plan.
		if err := r.apply(); err != nil && !errors.Is(err, errSavedMeanwhile) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	j.discard()
	return nil
}
