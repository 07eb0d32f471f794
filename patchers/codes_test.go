package patchers_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/schemas"
)

// A test names a finding by its constant, or at the start of a string by its code or its Event's reason.
func TestEveryCodeHasACase(t *testing.T) {
	var tests []byte
	for _, folder := range []string{".", "../server", "../test"} {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			tests = append(tests, source...)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	named := map[string]bool{}
	for _, match := range regexp.MustCompile(`schemas\.Code(\w+)|"(?:(?:error|warning|info) )?([A-Za-z-]+)[":|]`).FindAllSubmatch(tests, -1) {
		named[strings.ToLower(string(match[1])+strings.ReplaceAll(string(match[2]), "-", ""))] = true
	}
	for _, code := range schemas.Codes() {
		if !named[strings.ReplaceAll(string(code), "-", "")] {
			t.Errorf("no test expects the finding %s", code)
		}
	}
}
