package manifests

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

// copies makes n files, each in a folder of its own.
func copies(n int, name, text string) []File {
	files := make([]File, n)
	for i := range files {
		files[i] = File{Path: fmt.Sprintf("c%d/%s", i, name), Data: []byte(text), Found: true}
	}
	return files
}

func TestCapsCountAcrossTheRun(t *testing.T) {
	caps := limit.Caps{limit.Bytes: 100_000, limit.Nodes: 5000, limit.Values: 1000, limit.Releases: 10, limit.Profiles: 5, limit.Kustomizations: 5, limit.BuildTime: 60_000}
	plain := releaseText("rancher", "2.13.3", "")
	list := func(n int, item string) string { return "[" + strings.Repeat(item+",", n) + "]" }
	aliased := fmt.Sprintf("{a: &a %s, b: %s}", list(20, "1"), list(20, "*a"))
	reading := func(entry string) string {
		return releaseText("rancher", "2.13.3", "valuesFrom: [{kind: ConfigMap, name: shared"+entry+"}]")
	}
	shared := func(data string) []File {
		return []File{{Path: "shared.yaml", Data: fmt.Appendf(nil, "{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}, data: {values.yaml: %q}}", data)}}
	}
	profile := func(tolerations int) string {
		text := "apiVersion: " + schemas.APIVersion + "\nkind: PatchProfile\nmetadata: {name: p}\nspec:\n  tolerations:\n"
		for i := range tolerations {
			text += fmt.Sprintf("    - {key: k%d, operator: Exists}\n", i)
		}
		return text
	}
	// One copy of each file is within the caps, and that many are not.
	for _, c := range []struct {
		name, file, text string
		beside           []File
		many             int
		unit             limit.Unit
	}{
		{"comments", "a.yaml", plain + "# " + strings.Repeat("x", 30_000), nil, 4, limit.Bytes},
		{"aliases of a long string", "a.yaml", plain + "---\na: &a " + strings.Repeat("x", 3000) + "\nb: " + list(10, "*a"), nil, 4, limit.Bytes},
		{"a list beside the release", "a.yaml", plain + "---\n" + list(2000, "1"), nil, 3, limit.Nodes},
		{"a list in a file that turns out broken", "kustomization.yaml", list(2000, "1") + "]", nil, 3, limit.Nodes},
		{"empty lines", "a.yaml", plain + strings.Repeat("\n", 2000), nil, 3, limit.Nodes},
		{"aliases in values", "a.yaml", releaseText("rancher", "2.13.3", "values: "+aliased), nil, 3, limit.Values},
		{"aliases in a string", "a.yaml", releaseText("rancher", "2.13.3", "values: {fleet: '"+aliased+"'}"), nil, 3, limit.Values},
		{"a ConfigMap that all read", "a.yaml", reading(""), shared("a: " + list(400, "1")), 3, limit.Values},
		{"an index in a targetPath", "a.yaml", reading(", targetPath: 'a[400]'"), shared("x"), 3, limit.Values},
		{"an index in its data", "a.yaml", reading(", targetPath: a"), shared("x,b[400]=y"), 3, limit.Values},
		{"a profile that all may pin", "a.yaml", plain, copies(1, "p.yaml", profile(60)), 6, limit.Values},
		{"releases", "a.yaml", plain, nil, 11, limit.Releases},
		{"profiles", "p.yaml", profile(1), copies(1, "a.yaml", plain), 6, limit.Profiles},
		{"kustomizations", "kustomization.yaml", "resources: []", copies(1, "a.yaml", plain), 6, limit.Kustomizations},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, err := Patch(Request{Files: append(copies(1, c.file, c.text), c.beside...), Caps: caps}); err != nil {
				t.Fatalf("one is refused: %v", err)
			}
			_, err := Patch(Request{Files: append(copies(c.many, c.file, c.text), c.beside...), Caps: caps})
			if past, is := errors.AsType[*limit.Error](err); !is || past.Unit != c.unit {
				t.Errorf("%d gave %v", c.many, err)
			}
		})
	}
	_, err := PatchValues("rancher", nil, Request{Files: copies(3, "values.yaml", "a: "+list(400, "1")), Caps: caps})
	if !errors.As(err, new(*limit.Error)) {
		t.Errorf("three values files gave %v", err)
	}
}

func TestAFileOfOursThatCannotBeParsedIsNeverSilent(t *testing.T) {
	const twice = "  debug: true\n  debug: false"
	source := "{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: ui}, spec: {url: oci://example.test/rancher}}"
	for _, c := range []struct {
		name, text string
		template   bool
	}{
		{"an action in a block scalar", releaseText("fleet", "0.13.4", "values:\n  note: |\n    {{ .Release.Name }}\n"+twice), false},
		{"in a folded item", releaseText("fleet", "0.13.4", "values:\n  notes:\n    - >- # why\n\n      {{ include \"a\" . }}\n"+twice), false},
		{"in a comment", releaseText("fleet", "0.13.4", "values:\n  # {{ include \"a\" . }}\n"+twice), false},
		{"ours only by its chartRef", "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n  chartRef: {kind: OCIRepository, name: ui}\n" + twice, false},
		{"an action after a block scalar", releaseText("fleet", "0.13.4", "values:\n  note: |\n    text\n  {{- toYaml . }}"), true},
	} {
		result, err := Patch(Request{Files: []File{{Path: "source.yaml", Data: []byte(source)}, {Path: "a.yaml", Data: []byte(c.text), Found: true}}})
		if c.template && (err != nil || result.Report.Findings[0].Code != schemas.CodeInstallerUnsupported) {
			t.Errorf("%s: got %v and %v, want a warning", c.name, err, result.Report.Findings)
		}
		if !c.template && (err == nil || !strings.HasPrefix(err.Error(), "a.yaml:")) {
			t.Errorf("%s: got %v, want the file's error", c.name, err)
		}
	}
}
