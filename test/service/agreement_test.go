package service

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
)

// statusOf is the answer that stands for each exit status.
var statusOf = map[int]int{0: 200, 1: 422, 2: 400}

// queryOf gives the parameters that stand for flags: --chart-version V is chartVersion=V.
func queryOf(flags []string) string {
	query := url.Values{}
	for i := 0; i < len(flags); i++ {
		name := regexp.MustCompile(`-.`).ReplaceAllStringFunc(flags[i][2:], func(s string) string { return strings.ToUpper(s[1:]) })
		if query.Set(name, "true"); i+1 < len(flags) && !strings.HasPrefix(flags[i+1], "--") {
			i++
			query.Set(name, flags[i])
		}
	}
	return query.Encode()
}

// both gives the same input to the command and to its route. It returns a function
// that runs them for one format, and holds their statuses against each other.
func (s service) both(t *testing.T, command, route, stream, profile string, flags []string) func(accept string, more ...string) (binary.Result, answer) {
	args, body, contentType := append(strings.Fields(command), flags...), stream, "Content-Type: application/yaml"
	if profile != "" {
		args = append(args, "--profile", "profile")
		body, contentType = form("manifests", stream, "profile", profile)
	}
	dir := folder(t, "profile", profile)
	return func(accept string, more ...string) (binary.Result, answer) {
		t.Helper()
		result := binary.Run(t, dir, stream, append(args, more...)...)
		return result, s.call(t, statusOf[result.Exit], "POST "+route+"?"+queryOf(flags), body, contentType, accept)
	}
}

// sameCause leaves out a finding's remedy, which each front end words for its own reader.
var sameCause = gocmp.Comparer(func(a, b schemas.Finding) bool {
	a.Message, _, _ = strings.Cut(a.Message, "; ")
	b.Message, _, _ = strings.Cut(b.Message, "; ")
	return a == b
})

// agree compares status, report and stream, and returns the command's run.
func (s service) agree(t *testing.T, stream, profile string, flags ...string) binary.Result {
	t.Helper()
	run := s.both(t, "patch -", "/v1/preview", stream, profile, flags)
	result, got := run(acceptJSON, "-o", "json")
	if result.Exit == 2 {
		got.mustBeProblem(t, 400, strings.TrimSpace(strings.TrimPrefix(result.Stderr, "farrier: -:")))
		return result
	}
	if diff := gocmp.Diff(decode[schemas.Report](t, result.Stdout), decode[schemas.Report](t, got.body), sameCause); diff != "" {
		t.Errorf("the reports differ (-command +service):\n%s", diff)
	}
	if result, got = run(acceptYAML); result.Exit == 0 && got.body != result.Stdout {
		t.Errorf("the streams differ (-command +service):\n%s", gocmp.Diff(result.Stdout, got.body))
	}
	return result
}

func (s service) agreeOnPostRender(t *testing.T, stream, profile string, flags ...string) {
	t.Helper()
	if result, got := s.both(t, "post-render", "/v1/post-render", stream, profile, flags)(acceptYAML); result.Exit != 0 || got.body != result.Stdout {
		t.Errorf("exit %d, %s(-command +service):\n%s", result.Exit, result.Stderr, gocmp.Diff(result.Stdout, got.body))
	}
}

func TestEveryParameterAgreesWithItsFlag(t *testing.T) {
	s, release, infra := start(t, ""), example(t, "rancher.yaml"), example(t, "infra.yaml")
	s.agree(t, s.agree(t, release, infra).Stdout, "", "--remove")
	s.agree(t, release, "", "--chart-version", "2.10.6")
	s.agree(t, release, "", "--profile", "control-plane", "--flux-version", "2.7.0")
	s.agree(t, release+"  valuesFrom: [{kind: Secret, name: elsewhere}]\n", "", "--ignore-values-from")
	if edge := example(t, "downstream/edge.yaml"); s.agree(t, edge, infra, "--clusters", "--chart-version", "2.15.0").Stdout == edge {
		t.Error("the Cluster is as it was")
	}
	s.agreeOnPostRender(t, rendered, infra)
	s.agreeOnPostRender(t, rendered, "", "--profile", "control-plane", "--chart", "rancher", "--chart-version", "2.10.6")

	// People do not escape the plus of a chart version.
	if got := s.call(t, 200, "POST /v1/preview?chartVersion=106.0.0+up0.12.0", example(t, "fleet.yaml")).release(t).Version; got != "0.12.0" {
		t.Errorf("the version is %s", got)
	}
}

// shared lists files that are kept beside the checkout.
func shared(t *testing.T, pattern string) []string {
	dir := filepath.Join(binary.Root(), "..", "shared")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("no shared files beside the checkout")
	}
	paths, _ := filepath.Glob(filepath.Join(dir, pattern))
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return paths
}

type sharedCase struct {
	Name, Input, Chart, Version, Spec, Values, After string
	Profile                                          map[string]any
	Args                                             []string
	Exit                                             int
	Then                                             *sharedCase
}

func (c sharedCase) stream() string {
	if c.Input != "" {
		return c.Input
	}
	indent := func(text, by string) string { return regexp.MustCompile(`(?m)^.`).ReplaceAllString(text, by+"$0") }
	chart, namespace := cmp.Or(c.Chart, "rancher"), "cattle-fleet-system"
	if chart == "rancher" {
		namespace = "cattle-system"
	}
	text := "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: " + chart + "\n  namespace: " + namespace +
		"\nspec:\n  interval: 10m\n  chart:\n    spec:\n      chart: " + chart + "\n      version: \"" + c.Version +
		"\"\n      sourceRef: {kind: HelmRepository, name: charts}\n" + indent(c.Spec, "  ")
	if c.Values != "" {
		text += "  values:\n" + indent(c.Values, "    ")
	}
	return text + c.After
}

func (c sharedCase) profile() string {
	if c.Profile == nil {
		return ""
	}
	spec, _ := yaml.Marshal(map[string]any{"spec": c.Profile})
	return "apiVersion: farrier.io/v1alpha1\nkind: PatchProfile\nmetadata: {name: case}\n" + string(spec)
}

func TestSharedCasesAgree(t *testing.T) {
	var file struct{ Cases []sharedCase }
	if err := yaml.Unmarshal([]byte(read(t, shared(t, "cases.yaml")[0])), &file); err != nil || len(file.Cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	s := start(t, "")
	for _, c := range file.Cases {
		t.Run(c.Name, func(t *testing.T) {
			for step, stream := &c, c.stream(); step != nil; step = step.Then {
				result := s.agree(t, stream, step.profile(), step.Args...)
				if stream = result.Stdout; result.Exit != step.Exit {
					t.Fatalf("both give exit %d, not %d: %s", result.Exit, step.Exit, result.Stderr)
				}
			}
		})
	}
}

func TestRealFilesAgree(t *testing.T) {
	paths, s := shared(t, "real/*.yaml"), start(t, "")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			s.agree(t, read(t, path), "")
			s.agree(t, read(t, path), "", "--profile", "control-plane")
		})
	}
}

func TestRecordedWorkloadsAgree(t *testing.T) {
	paths, s := shared(t, "recorded/*.*.*.yaml"), start(t, "")
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".yaml")
		t.Run(name, func(t *testing.T) {
			cut := strings.LastIndex(name, "-")
			s.agreeOnPostRender(t, read(t, path), example(t, "infra.yaml"), "--chart", name[:cut], "--chart-version", name[cut+1:])
		})
	}
}
