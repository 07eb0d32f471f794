package service

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
)

const (
	taint       = "dedicated=infra:NoSchedule"
	taintedNode = "- {kind: Node, metadata: {name: n%d}, spec: {taints: [{key: dedicated, value: infra, effect: NoSchedule}]}}\n"
)

func nodeList(count int) string {
	var list strings.Builder
	list.WriteString("kind: List\nitems:\n")
	for i := range count {
		fmt.Fprintf(&list, taintedNode, i)
	}
	return list.String()
}

func TestCheckAgreesWithTheCommand(t *testing.T) {
	s, release, infra := start(t, ""), example(t, "rancher.yaml"), example(t, "infra.yaml")
	patched, nodes := s.agree(t, release, infra).Stdout, nodeList(3)
	dir := folder(t, "profile", infra, "nodes", nodes)
	for _, c := range []struct {
		stream, flags, query string
		exit                 int
	}{
		{release, "--taint " + taint, "taint=" + taint, 1},
		{patched, "", "", 0},
		{patched, "--strict", "strict=true", 1},
		{patched, "--taint " + taint, "taint=" + taint, 1},
		{patched, "--admission --taint " + taint, "admission=true&taint=" + taint, 0},
		{patched, "--admission --taint a:NoExecute --taint " + taint, "admission=true&taint=a:NoExecute&taint=" + taint, 1},
		{patched, "--nodes nodes", "", 1},
		{patched, "--nodes nodes --admission", "admission=true", 0},
		{patched, "--nodes nodes --allow unschedulable,unchecked", "allow=unschedulable,unchecked", 0},
		{patched, "--flux-version 2.9 --flux-feature-gates UseHelm3Defaults", "fluxVersion=2.9&fluxFeatureGates=UseHelm3Defaults", 0},
		{patched, "--chart-version 2.8.0", "chartVersion=2.8.0", 1},
		{"kind: Namespace\n", "", "", 1},
	} {
		t.Run(c.flags, func(t *testing.T) {
			fields := []string{"release", c.stream, "profile", infra}
			if strings.Contains(c.flags, "--nodes") {
				fields = append(fields, "nodes", nodes)
			}
			body, contentType := form(fields...)
			got := s.call(t, statusOf[c.exit], "POST /v1/check?"+c.query, body, contentType)
			want := binary.Run(t, dir, c.stream, strings.Fields("check - -o json --profile profile "+c.flags)...)
			if diff := cmp.Diff(decode[schemas.Report](t, want.Stdout), decode[schemas.Report](t, got.body), sameCause); diff != "" || want.Exit != c.exit {
				t.Errorf("the command exits with %d; the reports (-command +service):\n%s", want.Exit, diff)
			}
			if strings.Contains(got.body, " --") {
				t.Errorf("a remedy names a flag: %s", got.body)
			}
		})
	}
}

func TestCheckRefusesWhatItCannotJudgeBy(t *testing.T) {
	s, release := start(t, ""), example(t, "rancher.yaml")
	for _, c := range []struct {
		query, nodes, stream string
		status               int
		cause                string
	}{
		{"taint=dedicated", nodeList(1), release, 400, "has no valid effect"},
		{"taint=" + taint + "&taint=", nodeList(1), release, 400, "taint is empty"},
		{"taints=" + taint, nodeList(1), release, 400, "unknown parameter"},
		{"", "", release, 400, "nodes, line 1: holds no node"},
		{"", "a:\n\tb: 1\n", release, 400, "nodes, line 2"},
		{"", "kind: Node\nmetadata: {labels: {kubernetes.io/os: windows}}\n", release, 400, "runs Windows"},
		{"", nodeList(1001), release, 413, "1000 nodes"},
		{strings.Repeat("&taint=a:NoSchedule", 50)[1:], nodeList(1), release, 413, "50 taints"},
		{"", nodeList(1000), strings.Repeat(release+"---\n", 11), 413, "more than 10 releases"},
	} {
		body, contentType := form("release", c.stream, "nodes", c.nodes)
		s.call(t, c.status, "POST /v1/check?"+c.query, body, contentType).mustBeProblem(t, c.status, c.cause)
	}
}
