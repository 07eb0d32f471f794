package finding

import (
	"strings"
	"testing"

	"github.com/farrier-io/farrier/schemas"
)

func TestOnlyATerminalIsToldOfFlags(t *testing.T) {
	for action := Edit; action <= ApplyDrainRule; action++ {
		if To(action, "x").For(Terminal) == "" {
			t.Errorf("action %d has no words", action)
		}
		for _, reader := range []Reader{HTTP, Cluster} {
			if text := To(action, "x").For(reader); strings.Contains(text, " -") {
				t.Errorf("reader %d is told to %s", reader, text)
			}
		}
	}
}

func TestReport(t *testing.T) {
	pending := New(schemas.CodeUnschedulable, Place{}, "is stuck").Fix(To(GiveChartVersion), To(Allow, "unschedulable"))
	pending.Workload = "gitjob"
	fault, skipped := New(schemas.CodeFeaturesInvalid, Place{Within: "a"}, "b"), New(schemas.CodeNoRelease, Place{}, "none")
	for name, c := range map[string]struct {
		reporter Reporter
		finding  Finding
		want     string
		blocks   bool
	}{
		"a judgement":          {Reporter{}, pending, "error gitjob is stuck; give --chart-version, or accept it with --allow unschedulable", true},
		"for a cluster":        {Reporter{Reader: Cluster}, pending, "error gitjob is stuck; accept it with the annotation farrier.io/allow: unschedulable", true},
		"allowed":              {Reporter{Consent: schemas.Consent{"unschedulable:gitjob"}}, pending, "warning gitjob is stuck; give --chart-version", false},
		"allowed for another":  {Reporter{Reader: Cluster, Consent: schemas.Consent{"unschedulable:rancher"}}, pending, "error gitjob is stuck", true},
		"a fault cannot be":    {Reporter{Consent: schemas.Consent{"features-invalid"}}, fault, "error in a: b", true},
		"unjudged":             {Reporter{}, skipped, "warning none", false},
		"unjudged under check": {Reporter{Checking: true}, skipped, "error none", false},
		"awaited":              {Reporter{Awaited: []Basis{OnChart}}, fault.On(OnChart), "", true},
	} {
		got := ""
		for _, f := range c.reporter.Report(c.finding, c.finding) {
			got += string(f.Severity) + " " + f.Message
		}
		if !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") || c.reporter.Blocks([]Finding{c.finding}) != c.blocks {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
