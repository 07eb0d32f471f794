package input

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/farrier-io/farrier/schemas"
)

func TestALinkedFolderIsReportedUnlessItIsRead(t *testing.T) {
	dir, linked := t.TempDir(), t.TempDir()
	link := filepath.Join(dir, "base")
	if err := os.Symlink(linked, link); err != nil {
		t.Fatal(err)
	}
	set, err := Walk([]string{dir}, nil)
	if err != nil || len(set.Findings) != 1 || set.Findings[0].Code != schemas.CodeFileSkipped || set.Findings[0].File != link {
		t.Errorf("got %+v, %v", set.Findings, err)
	}
	if set, err = Walk([]string{dir, link}, nil); err != nil || len(set.Findings) > 0 {
		t.Errorf("with the link passed too, got %+v, %v", set.Findings, err)
	}
}

func TestTheFilesOfARunAreBoundedTogether(t *testing.T) {
	dir := t.TempDir()
	for i := range maxRunSize/maxFileSize + 1 {
		path := filepath.Join(dir, fmt.Sprint(i, ".yaml"))
		if err := errors.Join(os.WriteFile(path, []byte("kind: Secret"), 0o644), os.Truncate(path, maxFileSize)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := Walk([]string{dir}, nil); !errors.Is(err, errRunTooLarge) {
		t.Errorf("got %v", err)
	}
}
