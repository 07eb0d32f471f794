package cli

import (
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/farrier-io/farrier/test/internal/expect"
)

// validSARIF holds a log against the schema of SARIF 2.1.0, which go-sarif has in its source.
// Its own Validate would judge the log as go-sarif writes it again, and not as it came.
func validSARIF(t *testing.T, text string) (*sarif.Report, error) {
	t.Helper()
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	if err != nil {
		t.Fatal(err)
	}
	source := strings.Split(read(t, filepath.Join(strings.TrimSpace(string(dir)), "schema.go")), "`")
	schema, err := jsonschema.UnmarshalJSON(strings.NewReader(source[1]))
	compiler := jsonschema.NewCompiler()
	if err := errors.Join(err, compiler.AddResource("urn:sarif", schema)); err != nil {
		t.Fatal(err)
	}
	log := &sarif.Report{}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	return log, errors.Join(err, compiler.MustCompile("urn:sarif").Validate(document), json.Unmarshal([]byte(text), log))
}

func TestSARIFPlacesEachCause(t *testing.T) {
	release := read(t, example("rancher.yaml"))
	dir := folder(t, map[string]string{
		"my apps/#1.yaml": strings.Replace(release, "harvester=false", "nope=true", 1),
		"fleet.yaml":      read(t, example("fleet.yaml")),
	})
	text := run(t, 1, dir, "", "check", "--taint", taint, "--allow", "needs-admission", "-o", "sarif").Stdout
	log, err := validSARIF(t, text)
	if err != nil {
		t.Fatal(err)
	}
	byRule := map[string]*sarif.Result{}
	for _, result := range log.Runs[0].Results {
		byRule[*result.RuleID] = result
	}
	at := byRule["features-invalid"].Locations[0].PhysicalLocation
	if *at.ArtifactLocation.URI != "my%20apps/%231.yaml" || *at.Region.StartLine != 17 {
		t.Errorf("it is at %s:%d", *at.ArtifactLocation.URI, *at.Region.StartLine)
	}
	expect.Holds(t, *byRule["unschedulable"].Message.Text, "helm-operation", "key: dedicated")
	if len(byRule["needs-admission"].Suppressions) != 1 || len(byRule) != len(log.Runs[0].Tool.Driver.Rules) {
		t.Errorf("an allowed finding is not suppressed, or a rule is not listed:\n%s", text)
	}
	for from, to := range map[string]string{`"error"`: `"fatal"`, `"startLine": 17`: `"startLine": 0`, `"ruleId"`: `"rules"`} {
		if _, err := validSARIF(t, strings.Replace(text, from, to, 1)); err == nil {
			t.Errorf("%s passes the schema too", to)
		}
	}
}

func TestSARIFIsValidWithNoFindingAndWithNoPlace(t *testing.T) {
	minimal := run(t, 0, "", "", "patch", example("rancher.yaml"), "--profile", "minimal").Stdout
	for exit, files := range []map[string]string{{"rancher.yaml": minimal}, {}} {
		log, err := validSARIF(t, run(t, exit, folder(t, files), "", "check", "-o", "sarif").Stdout)
		if err != nil {
			t.Fatal(err)
		}
		if results := log.Runs[0].Results; results == nil || len(results) != exit || exit == 1 && len(results[0].Locations) != 1 {
			t.Errorf("%+v", results)
		}
	}
}
