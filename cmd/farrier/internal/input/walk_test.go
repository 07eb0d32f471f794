package input

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestALinkedFolderIsReportedUnlessItIsRead(t *testing.T) {
	dir, linked := t.TempDir(), t.TempDir()
	link := filepath.Join(dir, "base")
	if err := os.Symlink(linked, link); err != nil {
		t.Fatal(err)
	}
	set, err := Walk([]string{dir}, nil)
	if err != nil || len(set.Skipped) != 1 || set.Skipped[0].Path != link {
		t.Errorf("got %+v, %v", set.Skipped, err)
	}
	if set, err = Walk([]string{dir, link}, nil); err != nil || len(set.Skipped) > 0 {
		t.Errorf("with the link passed too, got %+v, %v", set.Skipped, err)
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
