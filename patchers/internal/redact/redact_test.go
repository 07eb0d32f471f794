package redact

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// In these tests, █ stands for the cover.
func covered(text string) string {
	return strings.ReplaceAll(text, "█", values.Redacted)
}

var textCases = []struct{ name, text, want string }{
	{"a word that is the password stays elsewhere", "name: rancher\nbootstrapPassword: rancher\n", "name: rancher\nbootstrapPassword: █\n"},
	{"a placeholder stays", "token: \"\"\npassword:\n", "token: \"\"\npassword:\n"},
	{"a block keeps its lines", "token: |\r\n  x7\r\n\r\n  x7\r\na: 1", "token: █\r\n  █\r\n\r\n  █\r\na: 1"},
	{"a variable", "- {value: x7, name: DB_PASSWORD}\n- {name: TZ, value: UTC}\n", "- {value: █, name: DB_PASSWORD}\n- {name: TZ, value: UTC}\n"},
	{"a merged name", "a: &a {name: TOKEN}\nb: {<<: *a, value: x7}\n", "a: &a {name: TOKEN}\nb: {<<: *a, value: █}\n"},
	{"an overridden password", "a: {<<: {token: x7}, token: x7}\n", "a: {<<: {token: █}, token: █}\n"},
	{"a repeated key", "token: x7\ntoken: x7\n", "token: █\ntoken: █\n"},
	{"an anchor elsewhere", "a: &p x7\ntoken: *p\nb: *p\n", "a: █\ntoken: *p\nb: *p\n"},
	{"a password that is read as a tag", "token: !x7,x7\na: 1\n", "token: █\na: 1\n"},
	{"a password that is read as an anchor", "token: &x7\na: 1\n", "token: █\na: 1\n"},
	{"a password that is read as a map", "token: {x7}\n", "token: █\n"},
	{"a tagged password", "token: !!binary x7==\n", "token: █\n"},
	{"comments", "# x7\na: 'b # c' # x7\n---\n  # x7", "# █\na: 'b # c' # █\n---\n  # █"},
	{"Farrier's own comments", "\uFEFF# farrier.io/profile: a@b\na: 1\n", "\uFEFF# farrier.io/profile: a@b\na: 1\n"},
	{"a Secret", "kind: Secret\nmetadata: {name: a}\ndata:\n  a: x7\n", "kind: Secret\nmetadata: {name: a}\ndata:\n  █\n"},
	{"a proxy", "a: http://me:x7@x7@proxy:3128\nb: me:x7@proxy\n", "a: \"http://█@proxy:3128\"\nb: \"█@proxy\"\n"},
	{"a token as a URL's user", "a: https://x7@host/a\n", "a: \"https://█@host/a\"\n"},
	{"digests are no credentials", "a: oci://host/a:1@sha256:0f\nb: me@example.test\n", "a: oci://host/a:1@sha256:0f\nb: me@example.test\n"},
	{"an argument", "a: [--token=x7, token-hashing=true]\n", "a: [\"--token=█\", token-hashing=true]\n"},
	{"an argument of its own", "a: [--password, x7, --user, me]\n", "a: [--password, █, --user, me]\n"},
	{"short names", "{DB_PASS: x7, smtpPass: x7, SMTP_PWD: x7, clientKey: x7, bypass: a}\n", "{DB_PASS: █, smtpPass: █, SMTP_PWD: █, clientKey: █, bypass: a}\n"},
	{"a header", "a: set Authorization Basic x7==;\nb: Bearer x7\n", "a: \"set Authorization Basic █;\"\nb: \"Bearer █\"\n"},
	{"a query", "a: http://host/?a=1&api_key=x7\n", "a: \"http://host/?a=1&api_key=█\"\n"},
	{"values in a string", "a: |\n  b: 1\n\n  token: x7 # x7\n", "a: |\n  b: 1\n\n  token: █ # █\n"},
	{"JSON in a string", `a: '{"kind":"Secret","data":{"a":"x7"}}'`, `a: "{\"kind\":\"Secret\",\"data\":█}"`},
	{"a folded string", "a: >\n  token:\n  x7\n", "a: █\n  █\n  █\n"},
	{"a template", "a: |\n  name: {{ .a }}\n  stringData: {a: x7}\n", "a: █\n  █\n  █\n"},
	{"a script", "a: |\n  login --password x7\n  run\n", "a: █\n  █\n  █\n"},
	{"a JSON patch", "- {op: add, path: /data/a, value: x7}\n- {op: add, path: /a/env/3/value, value: x7}\n",
		"- {op: add, path: /data/a, value: █}\n- {op: add, path: /a/env/3/value, value: █}\n"},
	{"a patch of Secrets", "target: {kind: Secret}\npatch: 'a: x7'\n", "target: {kind: Secret}\npatch: █\n"},
	{"a generator", "secretGenerator: [{literals: [a=x7]}]\n", "secretGenerator: [{literals: █}]\n"},
}

func TestText(t *testing.T) {
	for _, c := range textCases {
		if got := string(Text([]byte(c.text))); got != covered(c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, covered(c.want))
		}
	}
}

func TestTextHidesWhatATargetPathMayRead(t *testing.T) {
	const text = "kind: ConfigMap\ndata:\n  a: %\n  a.yaml: %\n  flags: a=true\\,b=false\n  values.yaml: 'a: 1'\n"
	if got := string(Text([]byte(strings.ReplaceAll(text, "%", "x7")))); got != strings.ReplaceAll(text, "%", values.Redacted) {
		t.Errorf("got %q", got)
	}
}

func TestTextHidesAllOfWhatDoesNotParse(t *testing.T) {
	if got := string(Text([]byte("a: [\n  x7\n"))); got != covered("█\n  █\n") {
		t.Errorf("got %q", got)
	}
}

func TestValuesHideWhatTextDoes(t *testing.T) {
	for _, c := range textCases {
		file, err := yamldoc.Parse([]byte(c.text))
		if err != nil {
			continue // a repeated key
		}
		copies := Copies{}
		copies.Find([]byte(c.text))
		shown, _ := json.Marshal(copies.Hide(Values(values.Tree{"all": file.Documents[0].Value})))
		if strings.Contains(string(shown), "x7") {
			t.Errorf("%s: got %s", c.name, shown)
		}
	}
}

func TestOnlyAnAliasMakesACopy(t *testing.T) {
	const text = "bootstrapPassword: &p rancher\nalias: *p\nname: rancher\n"
	parsed, _ := yamldoc.ParseValues([]byte(text))
	copies := Copies{}
	copies.Find([]byte(text))
	shown, _ := json.Marshal(copies.Hide(Values(parsed.Tree)))
	if want := covered(`{"alias":"█","bootstrapPassword":"█","name":"rancher"}`); string(shown) != want {
		t.Errorf("got %s", shown)
	}
}

func TestPostRenderers(t *testing.T) {
	const ours = "# farrier.io/managed\n- {op: add, path: /spec/tolerations, value: [{key: data}]}"
	given := []schemas.PostRenderer{{Kustomize: schemas.Kustomize{Patches: []schemas.Patch{
		{Patch: ours},
		{Patch: "kind: Secret\nstringData: {a: x7}"},
		{Patch: "[{op: add, path: /type, value: x7}]", Target: &schemas.Target{Kind: "Secret"}},
	}}}}
	for i, want := range []string{ours, "kind: Secret\nstringData: █", "█"} {
		if got := PostRenderers(given)[0].Kustomize.Patches[i].Patch; got != covered(want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if !strings.Contains(given[0].Kustomize.Patches[1].Patch, "x7") {
		t.Error("the release's own patch was changed")
	}
}

// FuzzText holds that any text keeps its line numbers.
func FuzzText(f *testing.F) {
	for _, c := range textCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if shown := string(Text([]byte(text))); strings.Count(shown, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q became %q", text, shown)
		}
	})
}
