// Package leaks holds that no secret reaches a redacted output of the built program.
package leaks

import (
	"flag"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/served"
)

// TestMain seeds the properties. -rapid.seed and -rapid.checks still override it.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// outputs counts those that hide something, so that the property cannot hold by all runs failing early.
type outputs struct {
	all, redacted int
}

func (o *outputs) examine(t *rapid.T, stream, source, output string) {
	if strings.Contains(output, marker) {
		t.Fatalf("%s gives the secret away:\n%s\nof the input:\n%s", source, output, stream)
	}
	if o.all++; strings.Contains(output, "[redacted]") {
		o.redacted++
	}
}

func (o *outputs) expectSomeRedacted(t *testing.T) {
	if o.redacted*5 < o.all {
		t.Errorf("only %d of %d outputs got as far as hiding a secret", o.redacted, o.all)
	}
}

// indiscreetChart has a template that quotes all the values when it fails, and a schema that Secrets break.
var indiscreetChart = map[string]string{
	"Chart.yaml":         "apiVersion: v2\nname: rancher\nversion: 2.13.3\n",
	"values.schema.json": `{"properties": {"replicas": {"type": "integer"}}}`,
	"templates/all.yaml": `{{ if or .Values.fail .Values.proxy .Values.second }}{{ fail (toJson .Values) }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: rancher}
spec: {template: {spec: {containers: [{name: rancher, env: [{name: PASSWORD, value: {{ toJson .Values.bootstrapPassword }} }]}]}}}
`,
}

func save(t rapid.TB, path, text string) {
	if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
		t.Fatalf("cannot write %s", path)
	}
}

func TestNoSecretLeavesTheCommandLine(test *testing.T) {
	test.Parallel()
	dir, chart := test.TempDir(), test.TempDir()
	for name, text := range indiscreetChart {
		save(test, filepath.Join(chart, name), text)
	}
	commands := []string{
		"patch .", "patch . -o json", "patch . -o markdown", "patch . -w", "check . -o markdown",
		"check . --taint a:NoSchedule -o json", "check . --taint a:NoSchedule --chart " + chart,
	}
	var seen outputs
	rapid.Check(test, func(t *rapid.T) {
		stream := drawStream(t)
		for _, command := range rapid.Permutation(commands).Draw(t, "commands")[:2] {
			save(t, filepath.Join(dir, "release.yaml"), stream)
			result := binary.Run(test, dir, "", append(strings.Fields(command), "--profile", "control-plane")...)
			seen.examine(t, stream, command, result.Stdout+result.Stderr)
		}
	})
	seen.expectSomeRedacted(test)
}

func TestNoSecretLeavesTheService(test *testing.T) {
	test.Parallel()
	service := served.Start(test, test.TempDir())
	var seen outputs
	rapid.Check(test, func(t *rapid.T) {
		for range 3 {
			stream := drawStream(t)
			for _, accept := range []string{"application/json", "text/x-diff"} {
				seen.examine(t, stream, accept, post(t, service.URL+"/v1/preview?profile=control-plane", accept, stream))
			}
		}
	})
	seen.expectSomeRedacted(test)
	if log := string(service.Log(test)); strings.Contains(log, marker) {
		test.Errorf("the log gives a secret away:\n%s", log)
	}
}

// post returns the answer's headers and body.
func post(t *rapid.T, url, accept, body string) string {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	request.Header.Set("Accept", accept)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var answer strings.Builder
	_ = response.Header.Write(&answer)
	if _, err := io.Copy(&answer, response.Body); err != nil {
		t.Fatal(err)
	}
	return answer.String()
}
