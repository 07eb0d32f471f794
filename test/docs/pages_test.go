// Package docs holds the manual against the built program.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/test/internal/binary"
)

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(binary.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// pages has the text of the README and of each page, by path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(binary.Root(), "docs"))
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]string{"README.md": read(t, "README.md")}
	for _, entry := range entries {
		if name := "docs/" + entry.Name(); strings.HasSuffix(name, ".md") {
			all[name] = read(t, name)
		}
	}
	return all
}

// captures lists the first group of each match.
func captures(pattern, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	for name, text := range all {
		if name != "README.md" && !strings.Contains(all["README.md"], "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, link := range captures(`\]\(([^):]+)\)`, text) {
			file, anchor, _ := strings.Cut(link, "#")
			target := name
			if file != "" {
				target = filepath.Join(filepath.Dir(name), file)
			}
			if _, err := os.Stat(filepath.Join(binary.Root(), target)); err != nil || anchor != "" && !hasHeading(all[target], anchor) {
				t.Errorf("%s: the link to %s leads nowhere", name, link)
			}
		}
	}
}

func hasHeading(page, anchor string) bool {
	slug := strings.NewReplacer(" ", "-", "`", "", "'", "", ",", "")
	for _, heading := range captures(`(?m)^#+ (.*)$`, page) {
		if slug.Replace(strings.ToLower(heading)) == anchor {
			return true
		}
	}
	return false
}
