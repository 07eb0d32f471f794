package cli

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/test/internal/expect"
)

func documents(t *testing.T, text string) (parsed []map[string]any) {
	t.Helper()
	for document := range strings.SplitSeq(text, "\n---\n") {
		var object map[string]any
		if err := yaml.Unmarshal([]byte(document+"\n"), &object); err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, object)
	}
	return parsed
}

// Users' repositories hold files like these, which version 0.1.0 patched. If this fails, change the code and not the files.
func TestFilesOfTheFirstReleaseStillOpen(t *testing.T) {
	for name, args := range map[string][]string{
		"lists": nil, "repaired": nil, "configmap": nil, "emptied": nil,
		"values": {"--values", "rancher", "--chart-version", "2.13.3"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join("testdata", "stored-v1", name)
			stored, original := read(t, path+".yaml"), read(t, path+".original.yaml")
			patch := func(more ...string) string {
				return run(t, 0, "", stored, slices.Concat([]string{"patch", "-"}, args, more)...).Stdout
			}
			if removed := patch("--remove"); !reflect.DeepEqual(documents(t, removed), documents(t, original)) {
				t.Errorf("--remove gives:\n%s", removed)
			}
			again := patch()
			if name == "emptied" {
				expect.Lacks(t, again, "[]")
				expect.Holds(t, again, "farrier.io/profile: default@sha256:f8fa2617")
			} else if again != stored {
				t.Errorf("patch changes it:\n%s", again)
			}
		})
	}
}
