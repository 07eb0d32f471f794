package input

import (
	"os"
	"path/filepath"
	"testing"
)

func TestGitConfigIsThatOfTheNearestRepository(t *testing.T) {
	top := t.TempDir()
	for name, text := range map[string]string{
		"main/.git/config":                   "main",
		"main/.git/worktrees/side/commondir": "../..\n",
		"main/.git/modules/inner/config":     "inner",
		"main/inner/.git":                    "gitdir: ../.git/modules/inner\n",
		"side/.git":                          "gitdir: " + filepath.Join(top, "main/.git/worktrees/side") + "\n",
	} {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for file, want := range map[string]string{"main/apps/a.yaml": "main", "main/inner/a.yaml": "inner", "side/apps/a.yaml": "main"} {
		if got := gitConfig(filepath.Join(top, file)); string(got) != want {
			t.Errorf("%s has %q, want %q", file, got, want)
		}
	}
}
