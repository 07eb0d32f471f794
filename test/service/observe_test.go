package service

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/farrier-io/farrier/test/internal/expect"
	"github.com/farrier-io/farrier/test/internal/served"
)

// sayEverywhere puts a word into each part of a request that a caller controls.
// It makes nine requests.
func (s service) sayEverywhere(t *testing.T, word string) {
	t.Helper()
	release := strings.Replace(example(t, "rancher.yaml"), "name: rancher", "name: "+word, 1)
	s.call(t, 200, "POST /v1/preview", release, "User-Agent: "+word, "Authorization: Bearer "+word, "X-Forwarded-For: "+word)
	s.call(t, 422, "POST /v1/preview", strings.Replace(release, "harvester", word, 1))
	s.call(t, 400, "POST /v1/preview", word+": [")
	s.call(t, 400, "POST /v1/preview?profile="+word, release)
	s.call(t, 404, "GET /"+word, "")
	s.call(t, 404, "GET /v1/profiles/"+word, "")
	s.call(t, 404, "GET /v1/schemas/"+word, "")
	s.call(t, 404, "GET /assets/"+word, "")
	s.call(t, 405, word+" /v1/preview", "")
}

func TestTheLogHasALineForEachRequestAndNothingThatWasSent(t *testing.T) {
	s := start(t, "")
	s.call(t, 200, "GET /healthz", "")
	s.sayEverywhere(t, "canary")
	s.AwaitLog(t, `"status":405`)
	log := string(s.Log(t))
	expect.Lacks(t, log, "canary", "rancher")

	var got []string
	for line := range strings.Lines(log) {
		if entry := decode[struct {
			Msg, Method, Route string
			Status             int
		}](t, line); entry.Msg == "request" {
			got = append(got, fmt.Sprint(entry.Method, " ", entry.Route, " ", entry.Status))
		}
	}
	slices.Sort(got)
	if diff := cmp.Diff([]string{
		"GET /assets/{name} 404", "GET /openapi.json 200", "GET /v1/profiles/{name} 404", "GET /v1/schemas/{name} 404", "GET other 404",
		"POST /v1/preview 200", "POST /v1/preview 400", "POST /v1/preview 400", "POST /v1/preview 422", "other other 405",
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestCallersCannotAddSeries(t *testing.T) {
	s := start(t, "")
	s.call(t, 200, "GET /metrics", "")
	series := func(rounds float64) []string {
		served.Await(t, "the last request to be counted", func() bool {
			return s.Metric(t, `farrier_http_requests_total{code="405",method="other",route="other"}`) == rounds
		})
		return regexp.MustCompile(`(?m)^farrier_\S+`).FindAllString(s.call(t, 200, "GET /metrics", "").body, -1)
	}
	s.sayEverywhere(t, "first")
	before := series(1)
	for i := range 20 {
		s.sayEverywhere(t, fmt.Sprint("word", i))
	}
	if diff := cmp.Diff(before, series(21)); diff != "" {
		t.Error(diff)
	}
	if got := s.Metric(t, `farrier_http_request_duration_seconds_count{route="/v1/preview"}`); got != 4*21 {
		t.Errorf("%v previews were timed", got)
	}
}

func TestSecretsStayOutOfReportsAndDiffs(t *testing.T) {
	s := start(t, "")
	body := example(t, "rancher.yaml") + `    bootstrapPassword: inline-canary
  valuesFrom: [{kind: Secret, name: private}]
---
apiVersion: v1
kind: Secret
stringData: {values.yaml: "proxy: secret-canary"}
metadata: {name: private, namespace: cattle-system}
`
	for _, accept := range []string{acceptJSON, acceptDiff} {
		got := s.call(t, 200, "POST /v1/preview", body, accept).body
		expect.Holds(t, got, "bootstrapPassword")
		expect.Lacks(t, got, "canary")
	}
}
