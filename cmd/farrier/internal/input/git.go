package input

import (
	"os"
	"path/filepath"
	"strings"
)

// gitConfig is the configuration of the Git repository that holds a file, or nil. It may lie
// above the paths that were given, so nothing that a file names is read this way.
func gitConfig(file string) []byte {
	for folder := filepath.Dir(realPath(file)); ; folder = filepath.Dir(folder) {
		git := filepath.Join(folder, ".git")
		if _, err := os.Stat(git); err == nil {
			// A submodule or a linked worktree points to its own folder, and the latter's to the shared one.
			config, _ := Read(filepath.Join(follow(follow(git, ""), "commondir"), "config"), nil)
			return config
		}
		if folder == filepath.Dir(folder) {
			return nil
		}
	}
}

// follow gives the folder that the file of that name under the path points to, or else the path.
func follow(path, name string) string {
	pointer := filepath.Join(path, name)
	text, err := Read(pointer, nil)
	if err != nil {
		return path
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:"))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(filepath.Dir(pointer), target)
}
