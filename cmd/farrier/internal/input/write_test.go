package input

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/farrier-io/farrier/patchers/manifests"
)

const recorded = "farrier.io/managed: new"

var (
	unwritten = map[string]string{"a/values.yaml": "kind: ConfigMap", "b/release.yaml": "helm.toolkit.fluxcd.io"}
	written   = map[string]string{"a/values.yaml": "kind: ConfigMap # new", "b/release.yaml": "helm.toolkit.fluxcd.io " + recorded}
)

// twoChanges makes a new working folder hold the unwritten files.
func twoChanges(t *testing.T) []manifests.Change {
	t.Chdir(t.TempDir())
	var changes []manifests.Change
	for _, path := range []string{"a/values.yaml", "b/release.yaml"} {
		save(t, path, unwritten[path])
		changes = append(changes, manifests.Change{Path: path, Before: []byte(unwritten[path]), After: []byte(written[path])})
	}
	return changes
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
		t.Fatal("cannot write", path)
	}
}

// expectFiles also fails on a temporary file.
func expectFiles(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	_ = filepath.WalkDir(".", func(path string, _ fs.DirEntry, _ error) error {
		if data, err := os.ReadFile(path); err == nil {
			got[path] = string(data)
		}
		return nil
	})
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

// killedAfter does what Write does up to that many replacements, and no more.
func killedAfter(t *testing.T, changes []manifests.Change, done int) {
	t.Helper()
	j, err := prepare(t.Context(), changes)
	for i := 0; i < done && err == nil; i++ {
		err = j.replacements[i].apply()
	}
	if err != nil {
		t.Fatal(err)
	}
}

func resumeAll(t *testing.T) {
	t.Helper()
	set, err := Walk([]string{"."}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if resumed, err := set.Resume(); !resumed || err != nil {
		t.Fatalf("resumed: %v, %v", resumed, err)
	}
}

func TestWriteRefusesAFileThatWasSavedMeanwhile(t *testing.T) {
	for _, count := range []int{1, 2} {
		changes := twoChanges(t)[:count]
		save(t, "a/values.yaml", "mine")
		if err := Write(t.Context(), changes); err == nil || !strings.Contains(err.Error(), "a/values.yaml: was changed") {
			t.Errorf("got %v", err)
		}
		expectFiles(t, map[string]string{"a/values.yaml": "mine", "b/release.yaml": unwritten["b/release.yaml"]})
	}
}

// endsOnSecondLook is a context that is interrupted once a file has been staged.
type endsOnSecondLook struct {
	context.Context
	looks int
}

func (c *endsOnSecondLook) Err() error {
	if c.looks++; c.looks > 1 {
		return context.Canceled
	}
	return nil
}

func TestAnInterruptLeavesNothingBehind(t *testing.T) {
	if err := Write(&endsOnSecondLook{Context: t.Context()}, twoChanges(t)); err == nil {
		t.Error("no error")
	}
	expectFiles(t, unwritten)
}

func TestTheNextRunFinishesAWriteThatWasKilled(t *testing.T) {
	for done := range 3 {
		killedAfter(t, twoChanges(t), done)
		resumeAll(t)
		expectFiles(t, written)
	}
}

func TestResumeKeepsWhatWasSavedSince(t *testing.T) {
	killedAfter(t, twoChanges(t), 1)
	save(t, "a/values.yaml", "mine")
	resumeAll(t)
	expectFiles(t, map[string]string{"a/values.yaml": "mine", "b/release.yaml": written["b/release.yaml"]})
}

func TestWriteDeletesWhatAKilledRunStaged(t *testing.T) {
	changes := twoChanges(t)
	if _, err := stage(changes[0]); err != nil {
		t.Fatal(err)
	}
	if err := Write(t.Context(), changes); err != nil {
		t.Fatal(err)
	}
	expectFiles(t, written)
}

func TestAJournalMovesOnlyStagedFiles(t *testing.T) {
	twoChanges(t)
	save(t, "b/"+journalName, `[{"path":"release.yaml","staged":"../a/values.yaml","before":"`+digest([]byte(unwritten["b/release.yaml"]))+`"}]`)
	set, _ := Walk([]string{"."}, nil)
	if _, err := set.Resume(); err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Errorf("got %v", err)
	}
}

func TestAFullDiskIsNamed(t *testing.T) {
	err := explain("a.yaml", &fs.PathError{Op: "write", Path: ".farrier-1.tmp", Err: syscall.ENOSPC})
	if want := "a.yaml: no space left on device; the disk is full, so free some space"; err.Error() != want {
		t.Errorf("got %q", err)
	}
}
