package service

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/expect"
)

const rendered = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: rancher
  labels: {app: rancher, chart: rancher-2.13.3, heritage: Helm, release: rancher}
spec:
  template:
    spec:
      containers:
        - name: rancher
          image: example.test/rancher:v2.13.3
          env:
            - {name: CATTLE_FEATURES, value: legacy=false}
`

func TestPreviewAnswersInEachFormat(t *testing.T) {
	s, release := start(t, ""), example(t, "rancher.yaml")
	for _, accept := range []string{"Accept: ", "Accept: */*", "Accept: application/yaml;q=0.5, application/json"} {
		got := s.call(t, 200, "POST /v1/preview", release, accept).release(t)
		if !got.Changed || got.Profile.Name != "default" || got.Values["features"] != "harvester=false,managed-system-upgrade-controller=false" {
			t.Errorf("%s gives %+v", accept, got)
		}
	}
	patched := s.call(t, 200, "POST /v1/preview?profile=control-plane", release, acceptYAML)
	expect.Holds(t, patched.body, "# no virtual machines here", "farrier.io/profile: control-plane@sha256:", "CriticalAddonsOnly")
	expect.Holds(t, patched.header.Get("Farrier-Findings"), "hooks-need-flux, needs-admission")
	expect.Holds(t, s.call(t, 200, "POST /v1/preview", release, acceptDiff).body, "\n-    features: harvester=false #", "\n+    extraEnv:")

	if again := s.call(t, 200, "POST /v1/preview", patched.body, acceptYAML).body; again != patched.body {
		t.Errorf("a second preview gives:\n%s", again)
	}
	if diff := s.call(t, 200, "POST /v1/preview", patched.body, acceptDiff).body; diff != "" {
		t.Errorf("a second preview's diff is:\n%s", diff)
	}
}

func TestAnErrorFindingIs422WithTheReport(t *testing.T) {
	s := start(t, "")
	for line, body := range map[string]string{
		"POST /v1/preview":     strings.Replace(example(t, "rancher.yaml"), "harvester", "harvestor", 1),
		"POST /v1/post-render": strings.Replace(rendered, "legacy", "legasy", 1),
	} {
		for _, accept := range []string{acceptJSON, acceptYAML} {
			if got := s.call(t, 422, line, body, accept); got.release(t).Changed || !strings.Contains(got.body, `"features-invalid"`) {
				t.Errorf("%s, %s: %s", line, accept, got.body)
			}
		}
		faulty, contentType := form("manifests", body, "profile", example(t, "infra.yaml")+"  tolerashuns: []\n")
		expect.Holds(t, s.call(t, 422, line, faulty, contentType).body, `"schema-invalid"`, `"file":"profile"`, "tolerashuns")
	}
}

func TestTheBodyIsReadWhateverItsContentType(t *testing.T) {
	s, release := start(t, ""), example(t, "rancher.yaml")
	asJSON, err := yaml.YAMLToJSON([]byte(release))
	if err != nil {
		t.Fatal(err)
	}
	want := s.call(t, 200, "POST /v1/preview", release).release(t).Values
	check := func(body, contentType string) {
		if diff := cmp.Diff(want, s.call(t, 200, "POST /v1/preview", body, contentType).release(t).Values); diff != "" {
			t.Errorf("%s:\n%s", contentType, diff)
		}
	}
	for _, mediaType := range []string{
		"application/x-www-form-urlencoded", "application/yaml", "application/json", "text/plain; charset=utf-8", "application/octet-stream", ";;",
	} {
		check(release, "Content-Type: "+mediaType)
		check(string(asJSON), "Content-Type: "+mediaType)
	}
	check(form("file", release))
	check(form("first", "kind: Namespace", "second", "\uFEFF"+release))
}

func TestAPostedProfileAppliesToThatRequestAlone(t *testing.T) {
	release, infra := example(t, "rancher.yaml"), example(t, "infra.yaml")
	s := start(t, "")
	before := s.call(t, 200, "GET /v1/profiles", "").body

	expect.Holds(t, s.call(t, 200, "POST /v1/preview?profile=infra", release+"---\n"+infra).body, `"key":"dedicated"`)
	for line, manifests := range map[string]string{"POST /v1/preview": release, "POST /v1/post-render": rendered} {
		for _, profile := range []string{infra, strings.Replace(infra, "name: infra", "name: default", 1)} {
			body, contentType := form("manifests", manifests, "profile", profile)
			expect.Holds(t, s.call(t, 200, line, body, contentType, acceptYAML).body, "key: dedicated")
			expect.Lacks(t, s.call(t, 200, line, manifests, acceptYAML).body, "dedicated")
		}
		s.call(t, 400, line+"?profile=infra", manifests).mustBeProblem(t, 400, `unknown profile "infra"`)
	}
	if after := s.call(t, 200, "GET /v1/profiles", "").body; after != before {
		t.Errorf("the profiles went from %s to %s", before, after)
	}
}

func TestProfilesFromAFolder(t *testing.T) {
	dir := folder(t, "infra.yaml", example(t, "infra.yaml"))
	s := start(t, "", "--profiles", dir)
	pins := decode[struct{ Profiles []schemas.Pin }](t, s.call(t, 200, "GET /v1/profiles", "").body).Profiles
	if len(pins) != 4 || pins[0].Name != "infra" {
		t.Fatalf("the profiles are %v", pins)
	}
	for _, pin := range pins {
		// The page escapes the name, and people do not.
		for _, name := range []string{pin.Name, pin.String(), strings.Replace(pin.String(), "@", "%40", 1)} {
			if got := decode[*schemas.PatchProfile](t, s.call(t, 200, "GET /v1/profiles/"+name, "").body).Pin(); got != pin {
				t.Errorf("%s gives %s", name, got)
			}
		}
		if got := s.call(t, 200, "POST /v1/preview?profile="+pin.Name, example(t, "rancher.yaml")).release(t).Profile; got != pin {
			t.Errorf("%s applies %s", pin, got)
		}
		expect.Holds(t, binary.Run(t, "", s.call(t, 200, "GET /v1/profiles/"+pin.Name, "", acceptYAML).body, "profile", "digest", "-").Stdout, pin.Digest)
	}
	expect.Holds(t, s.call(t, 200, "POST /v1/post-render?profile=infra", rendered).body, "key: dedicated")
}

func TestSchemasAreThoseOfTheCommand(t *testing.T) {
	s := start(t, "")
	for _, name := range schemas.Names() {
		if got := s.call(t, 200, "GET /v1/schemas/"+name, "").body; got == "" || got != binary.Run(t, "", "", "schema", name).Stdout {
			t.Errorf("%s differs:\n%s", name, got)
		}
	}
}

func TestThePageAndItsPartsComeUnderAStrictPolicy(t *testing.T) {
	s := start(t, "")
	page := s.call(t, 200, "GET /", "")
	parts := regexp.MustCompile(`(?:src|href)="([^"]*)"`).FindAllStringSubmatch(page.body, -1)
	if len(parts) == 0 {
		t.Fatal("the page has no parts")
	}
	answers := []answer{page, s.call(t, 404, "GET /%3Cscript%3E", "")}
	for _, part := range parts {
		answers = append(answers, s.call(t, 200, "GET /"+part[1], ""))
	}
	for _, got := range answers {
		expect.Holds(t, got.header.Get("Content-Security-Policy"), "default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
		expect.Lacks(t, got.header.Get("Content-Security-Policy"), "unsafe")
		expect.Holds(t, got.header.Get("X-Content-Type-Options")+" "+got.header.Get("Cache-Control"), "nosniff no-store")
	}
}

func TestProbes(t *testing.T) {
	s := start(t, "")
	for _, route := range []string{"/healthz", "/readyz"} {
		expect.Holds(t, s.call(t, 200, "GET "+route, "").body, "ok")
		s.call(t, 200, "HEAD "+route, "")
	}
}

func TestBadRequestsGetAProblemThatNamesTheCause(t *testing.T) {
	s, release, infra := start(t, ""), example(t, "rancher.yaml"), example(t, "infra.yaml")
	withProfile := func(profile string) []string {
		body, contentType := form("manifests", release, "profile", profile)
		return []string{body, contentType}
	}
	for _, c := range []struct {
		status      int
		line, cause string
		// sent is the body, and then any headers.
		sent []string
	}{
		{400, "POST /v1/preview", "line 2: not valid YAML", []string{"a:\n\tb: 1\n"}},
		{400, "POST /v1/post-render", "line 2: not valid YAML", []string{"a:\n\tb: 1\n"}},
		{400, "POST /v1/preview", "not UTF-8", []string{"a: \xff\n"}},
		{400, "POST /v1/preview", "--data-binary", []string{strings.ReplaceAll(release, "\n", ""), "Content-Type: application/x-www-form-urlencoded"}},
		{400, "POST /v1/preview", "the body cannot be read", []string{release, "Content-Type: multipart/form-data; boundary=x"}},
		{400, "POST /v1/preview?profile=nope", `unknown profile "nope"; use one of control-plane, default`, []string{release}},
		{400, "POST /v1/preview?profiles=default", `unknown parameter "profiles"`, []string{release}},
		{400, "POST /v1/preview?profile=", "profile is empty", []string{release}},
		{400, "POST /v1/preview?profile=a&profile=b", "given 2 times", []string{release}},
		{400, "POST /v1/preview?profile=%zz", "percent-encode", []string{release}},
		{400, "POST /v1/preview?remove=perhaps", "use true or false", []string{release}},
		{400, "POST /v1/preview?remove=true&profile=default", "remove takes no profile", []string{release}},
		{400, "POST /v1/preview?chartVersion=latest", "latest", []string{release}},
		{400, "POST /v1/post-render?chartVersion=latest", "latest", []string{rendered}},
		{400, "POST /v1/post-render?chart=nginx", `no rules for the chart "nginx"`, []string{rendered}},
		{400, "POST /v1/preview?profile=default", "keep one", withProfile(infra)},
		{400, "POST /v1/preview", "holds 2 profiles", withProfile(infra + "---\n" + infra)},
		{400, "POST /v1/preview", "profile, line 1: holds no profile", withProfile(release)},
		{404, "GET /v2/preview", "/openapi.json lists the routes", []string{""}},
		{404, "BREW /coffee", "/coffee", []string{""}},
		{404, "GET /assets/nope.js", "nope.js", []string{""}},
		{404, "GET /v1/profiles/nope", "use one of control-plane, default", []string{""}},
		{404, "GET /v1/schemas/nope", "report", []string{""}},
		{405, "GET /v1/preview", "use POST", []string{""}},
		{405, "DELETE /v1/profiles/default", "use GET", []string{""}},
		{405, "BREW /healthz", "use GET", []string{""}},
		{406, "POST /v1/preview", "application/json, application/yaml", []string{release, "Accept: text/html"}},
		{413, "POST /v1/preview", "64 KiB", withProfile(infra + strings.Repeat("#", 64<<10))},
		{415, "POST /v1/preview", "uncompressed", []string{release, "Content-Encoding: gzip"}},
	} {
		t.Run(c.line+" "+c.cause, func(t *testing.T) {
			got := s.call(t, c.status, c.line, c.sent[0], c.sent[1:]...)
			got.mustBeProblem(t, c.status, c.cause)
			if c.status == http.StatusMethodNotAllowed {
				expect.Holds(t, got.header.Get("Allow"), strings.TrimPrefix(c.cause, "use "))
			}
		})
	}
}

func TestServeRefusesToStartWithWhatItCannotUse(t *testing.T) {
	taken := start(t, "").Address
	dir := folder(t, "faulty.yaml", example(t, "infra.yaml")+"  tolerashuns: []\n")
	for cause, args := range map[string][]string{
		"choose another --listen": {"--listen", taken},
		"faulty.yaml:12":          {"--profiles", "."},
		"missing":                 {"--profiles", "missing"},
		"give a PEM certificate":  {"--tls-cert", "faulty.yaml", "--tls-key", "faulty.yaml"},
		"tls-cert":                {"--tls-key", "faulty.yaml"},
	} {
		// The port is taken in every case, so that no run can start and hang the test.
		if result := binary.Run(t, dir, "", append([]string{"serve", "--listen", taken}, args...)...); result.Exit == 0 || !strings.Contains(result.Stderr, cause) {
			t.Errorf("%v: want %q; got %+v", args, cause, result)
		}
	}
}
