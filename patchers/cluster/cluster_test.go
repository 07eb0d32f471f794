package cluster_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
)

func parse(t *testing.T, text string) patchers.Object {
	t.Helper()
	var object patchers.Object
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

// release is opted in, with further lines of spec.
func release(t *testing.T, spec ...string) patchers.Object {
	return parse(t, `
metadata:
  name: rancher
  namespace: cattle-system
  labels: {farrier.io/enabled: "true"}
  annotations: {farrier.io/profile: control-plane}
spec:
  chart: {spec: {chart: rancher, version: 2.13.3, sourceRef: {kind: HelmRepository, name: rancher}}}
  `+strings.Join(spec, "\n  "))
}

func set(t *testing.T, object patchers.Object, value any, at ...string) patchers.Object {
	t.Helper()
	object = runtime.DeepCopyJSON(object)
	if err := unstructured.SetNestedField(object, value, at...); err != nil {
		t.Fatal(err)
	}
	return object
}

func input(release patchers.Object, references ...string) cluster.Input {
	in := cluster.Input{Input: patchers.Input{Release: release, Site: patchers.Site{Admission: &patchers.Admission{}}}}
	for _, data := range references {
		in.References = append(in.References, patchers.Reference{State: patchers.Read, Data: []byte(data)})
	}
	return in
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

const fromConfigMap = "valuesFrom: [{kind: ConfigMap, name: values}]"

func TestStripUndoesDecide(t *testing.T) {
	for name, spec := range map[string][]string{
		"no values":         nil,
		"inline keys":       {`values: {features: "harvester=false", extraEnv: [{name: A, value: b}], extraTolerations: [{key: own, operator: Exists}]}`},
		"a deleted key":     {`values: {features: "harvester=false", extraEnv: [{name: CATTLE_FEATURES, value: "legacy=true"}]}`},
		"placeholders":      {`values: {features: null, extraEnv: {}, fleet: "", webhook: {tolerations: []}}`, "postRenderers: []"},
		"YAML in a string":  {`values: {fleet: "# kept\ntolerations: []\n"}`},
		"a large integer":   {`values: {extraTolerations: [{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 9007199254740993}]}`},
		"the user's routes": {fromConfigMap, "postRenderers: [{kustomize: {images: [{name: a, newTag: b}]}}]"},
	} {
		t.Run(name, func(t *testing.T) {
			git := release(t, spec...)
			in := input(git, "hostname: a")
			in.Allow = schemas.Consent{"features-repaired"}
			decision := cluster.Decide(in)
			if decision.State != cluster.Patched || !decision.Admitted(decision.Release) || decision.Admitted(git) {
				t.Fatalf("got %+v", decision)
			}
			stored := parse(t, asJSON(decision.Release))
			if diff := cmp.Diff(git, cluster.Strip(stored, cluster.Request{})); diff != "" {
				t.Error(diff)
			}
			if diff := cmp.Diff(release(t, spec...), git); diff != "" {
				t.Errorf("Decide changed its input:\n%s", diff)
			}
		})
	}
}

func TestRecordHoldsNoPassword(t *testing.T) {
	for _, spec := range []string{
		`values: {extraEnv: [{name: A, value: hunter2}, {name: CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT, value: "false"}]}`,
		`values: {extraEnv: [{name: TOKEN, value: hunter2}]}`,
		`values: {fleet: "{tolerations: [], token: hunter2, debug: true}"}`,
		`values: {fleet: "# hunter2\ntolerations: []\nproxy: http://me:hunter2@proxy\n"}`,
		`postRenderers: [{kustomize: {patches: [{target: {kind: Secret}, patch: "- {op: add, path: /a, value: hunter2}"}]}}]`,
	} {
		decision := cluster.Decide(input(release(t, spec)))
		if decision.State != cluster.Patched || strings.Contains(asJSON(decision.Release["metadata"]), "hunter2") {
			t.Errorf("%s is %s for %v, with %v", spec, decision.State, decision.Report.Findings, decision.Release["metadata"])
		}
	}
}

// withDefaults is an artifact into which source-controller has merged valuesFiles.
type withDefaults struct {
	patchers.Chart
	defaults patchers.Object
}

func (withDefaults) Identity() (_, _, _ string, _ []string)           { return "rancher", "2.13.3", "", nil }
func (withDefaults) Validate(map[string]any) ([]schemas.Fault, error) { return nil, nil }
func (c withDefaults) Defaults() map[string]any                       { return c.defaults }

func TestValuesFilesAreNotMasked(t *testing.T) {
	in := input(set(t, release(t), []any{"values.yaml", "prod.yaml"}, "spec", "chart", "spec", "valuesFiles"))
	for want, err := range map[cluster.State]error{cluster.Waiting: cluster.ErrChartPending, cluster.Held: errors.New("blocked")} {
		if in.ChartError = err; cluster.Decide(in).State != want {
			t.Errorf("%v: got %+v, want it %s", err, cluster.Decide(in), want)
		}
	}
	in.ChartError, in.Chart = nil, withDefaults{defaults: parse(t, `{features: legacy=true, extraEnv: [{name: PROXY, value: a}], extraTolerations: {}}`)}
	decision := cluster.Decide(in)
	if secret := asJSON(decision.Supplement); decision.State != cluster.Patched || !strings.Contains(secret, "legacy=true,managed-") || !strings.Contains(secret, "PROXY") {
		t.Errorf("got %+v", decision)
	}
	in.Chart = withDefaults{defaults: parse(t, `{features: typo=true}`)}
	if found := cluster.Decide(in).Report.Findings; len(found) == 0 || found[0].Path != "spec.chart.spec.valuesFiles" {
		t.Errorf("a fault in the files is reported as %+v", found)
	}
}

func TestWarningsStayWhereAdmissionDoesNotReach(t *testing.T) {
	for spec, want := range map[string]string{
		"":                                   "",
		"targetNamespace: other":             "hooks-need-flux needs-admission value-ignored",
		"kubeConfig: {secretRef: {name: a}}": "hooks-need-flux needs-admission",
	} {
		var got []string
		for _, finding := range cluster.Decide(input(release(t, spec))).Report.Findings {
			if finding.Severity != schemas.SeverityInfo {
				got = append(got, string(finding.Code))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", spec, got, want)
		}
	}
}

func TestStripLeavesWhatTheWriterSaid(t *testing.T) {
	patched := cluster.Decide(input(release(t, `values: {features: "harvester=false"}`))).Release
	const original, written = "harvester=false", "harvester=false,managed-system-upgrade-controller=false"
	owned := func(operation string) patchers.Object {
		entry := parse(t, "manager: flux\noperation: "+operation+"\n"+`fieldsV1: {"f:spec": {"f:values": {"f:features": {}}}}`)
		return set(t, patched, []any{entry}, "metadata", "managedFields")
	}
	for name, tc := range map[string]struct {
		release patchers.Object
		request cluster.Request
		want    string
	}{
		"another's write":               {owned("Apply"), cluster.Request{FieldManager: "helm-controller"}, original},
		"an apply of the same value":    {owned("Apply"), cluster.Request{FieldManager: "flux"}, written},
		"an apply that owned the field": {patched, cluster.Request{FieldManager: "flux", Old: owned("Apply")}, written},
		"an owner that does not apply":  {owned("Update"), cluster.Request{FieldManager: "flux"}, original},
		"an edit":                       {set(t, patched, "legacy=true", "spec", "values", "features"), cluster.Request{}, "legacy=true"},
		"a broken record":               {set(t, patched, "{", "metadata", "annotations", "farrier.io/applied"), cluster.Request{}, written},
	} {
		if got, _, _ := unstructured.NestedString(cluster.Strip(tc.release, tc.request), "spec", "values", "features"); got != tc.want {
			t.Errorf("%s: features is %q, want %q", name, got, tc.want)
		}
	}
}

func TestForgedRecordSetsNoOtherField(t *testing.T) {
	git := release(t)
	forged := set(t, git, `{"v":1,"edits":[{"path":["serviceAccountName"],"was":["admin"]},{"path":[],"was":[{}]}]}`,
		"metadata", "annotations", "farrier.io/applied")
	if diff := cmp.Diff(git, cluster.Strip(forged, cluster.Request{})); diff != "" {
		t.Error(diff)
	}
}

func TestKeyFollowsWhatHelmWouldGet(t *testing.T) {
	admitted := cluster.Decide(input(release(t, "values: {a: b}"))).Release
	for field, tc := range map[string]struct {
		value any
		gated bool
	}{
		"spec chart spec version":                 {"2.13.4", false},
		"spec values a":                           {"c", false},
		"spec postRenderers":                      {[]any{}, false},
		"spec valuesFrom":                         {[]any{}, false},
		"metadata annotations farrier.io/profile": {"default", false},
		"spec interval":                           {"5m", true},
		"metadata annotations note":               {"a", true},
	} {
		if got := cluster.Gated(set(t, admitted, tc.value, strings.Fields(field)...)); got != tc.gated {
			t.Errorf("after a change to %s, Gated is %v", field, got)
		}
	}
}

func TestStates(t *testing.T) {
	chartRef := set(t, release(t), parse(t, "chartRef: {kind: OCIRepository, name: a}"), "spec")
	pending, blocked := fmt.Errorf("%w: soon", cluster.ErrChartPending), errors.New("timeout")
	for name, tc := range map[string]struct {
		release    patchers.Object
		chartError error
		unwatched  bool
		state      cluster.State
		code       schemas.Code
	}{
		"a pending chart":           {release: release(t), chartError: pending, state: cluster.Waiting},
		"a pending chartRef":        {release: chartRef, chartError: pending, state: cluster.Waiting},
		"an error and no chart":     {release: release(t, `values: {features: "x=true"}`), chartError: pending, state: cluster.Held, code: schemas.CodeFeaturesInvalid},
		"a blocked chart":           {release: release(t), chartError: blocked, state: cluster.Patched, code: schemas.CodeChartUnavailable},
		"a blocked, unplaced chart": {release: chartRef, chartError: blocked, state: cluster.Held, code: schemas.CodeChartAmbiguous},
		"a range":                   {release: set(t, release(t), "2.13.x", "spec", "chart", "spec", "version"), state: cluster.Patched},
		"a range that has yet to resolve": {
			release:    set(t, release(t, `values: {features: "embedded-cluster-api=false"}`), ">=2.13.0", "spec", "chart", "spec", "version"),
			chartError: pending, state: cluster.Waiting,
		},
		"an unwatched namespace": {release: release(t), unwatched: true, state: cluster.Held, code: schemas.CodeNamespaceUnwatched},
		"Git mode as well":       {release: set(t, release(t), "v1", "metadata", "annotations", schemas.ManagedAnnotation), state: cluster.Held, code: schemas.CodeModeConflict},
		"a large list":           {release: release(t, "values: {extraEnv: [{name: A, value: "+strings.Repeat("x", 200_000)+"}]}"), state: cluster.Patched},
	} {
		in := input(tc.release)
		in.ChartError, in.Unwatched = tc.chartError, tc.unwatched
		decision := cluster.Decide(in)
		if findings := asJSON(decision.Report.Findings); decision.State != tc.state || !strings.Contains(findings, string(tc.code)) || !cluster.Gated(decision.Release) {
			t.Errorf("%s: got %s with %s", name, decision.State, findings)
		}
	}
}

func TestChartsWithNoRulesGoOutUnpatched(t *testing.T) {
	for remedy, git := range map[string]patchers.Object{
		`to "false"`: set(t, release(t), "podinfo", "spec", "chart", "spec", "chart"),
		"upgrade it": set(t, release(t), "2.4.0", "spec", "chart", "spec", "version"),
	} {
		decision := cluster.Decide(input(git))
		if decision.State != cluster.Unpatched || !decision.State.Open() || !strings.Contains(decision.Cause, remedy) {
			t.Errorf("got %s: %s; want the remedy %q", decision.State, decision.Cause, remedy)
		}
	}
}

func TestValuesSecretRepeatsWhatThePlanRestsOn(t *testing.T) {
	git := set(t, release(t, fromConfigMap), "default", "metadata", "annotations", schemas.PinAnnotation)
	const ready = `
features: managed-system-upgrade-controller=false
extraEnv: [{name: CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT, value: "false"}]
fleet: "tolerations: [{key: a, operator: Exists}] # kept"
`
	decision := cluster.Decide(input(git, ready+"hostname: left out"))
	if diff := cmp.Diff(parse(t, ready+"extraTolerations: []"), decision.Supplement); diff != "" {
		t.Error(diff)
	}
}

// The sample is what version 0.1.0 stored. Never regenerate it.
func TestStoredReleaseIsStillRead(t *testing.T) {
	text, err := os.ReadFile("testdata/admitted-v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	stored := parse(t, string(text))
	if !cluster.Gated(stored) {
		t.Error("the key's digest has moved, which would hold every release")
	}
	git := release(t, fromConfigMap, `values: {features: "harvester=false", extraEnv: [{name: CATTLE_FEATURES, value: "legacy=true"}]}`)
	if diff := cmp.Diff(git, cluster.Strip(stored, cluster.Request{})); diff != "" {
		t.Error(diff)
	}
}
