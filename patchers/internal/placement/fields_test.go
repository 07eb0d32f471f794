package placement_test

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
)

// fieldCase is a release, and the values that one field leaves it with. Those of a refused one do not count.
type fieldCase struct {
	given       fixture.Release
	want, found string
}

func testField(t *testing.T, field placement.Field, profile string, cases map[string]fieldCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if c.given.Profile == "" {
				c.given.Profile = profile
			}
			target, draft := c.given.Resolve(t)
			wish, findings := field.Resolve(target, draft.Values)
			if c.found == "" {
				fixture.Found(t, findings)
			} else {
				fixture.Found(t, findings[:min(1, len(findings))], c.found)
			}
			if (wish == nil) != (c.want == "") {
				t.Fatalf("the wish is %v", wish)
			}
			if wish == nil {
				return
			}
			for _, value := range target.Values(field.Name()) {
				for _, edit := range wish.Edits(value, draft.Given) {
					edit.Apply(draft)
				}
			}
			fixture.Equal(t, draft.Values.Typed, c.want)
		})
	}
}

func fleet(values string) fixture.Release {
	return fixture.Release{Chart: "fleet", Version: "0.14.3", Values: values}
}

func TestNodeSelector(t *testing.T) {
	const conflict, inPool = "error placement-conflict: ", "{key: pool, operator: In, values: [infra]}"
	const passed = "fleet: {nodeSelector: {pool: infra}}, webhook: {nodeSelector: {pool: infra}}"
	required := func(terms string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
	}
	const elsewhere = "{matchExpressions: [{key: pool, operator: NotIn, values: [infra]}]}"
	const anywhere = "{matchExpressions: [{key: zone, operator: Exists}]}"
	testField(t, placement.NodeSelector{}, "nodeSelector: {pool: infra}", map[string]fieldCase{
		"Rancher from 2.10.7": {given: fixture.Release{Version: "2.10.7"}, want: "{extraNodeSelectorTerms: [" + inPool + "], " + passed + "}"},
		"Rancher before":      {given: fixture.Release{Version: "2.10.6"}, want: "{" + passed + "}"},
		"the release's own stays where it is": {
			given: fixture.Release{Values: "fleet: {nodeSelector: {disk: ssd}}"},
			want: "{extraNodeSelectorTerms: [" + inPool + "], fleet: {nodeSelector: {disk: ssd, pool: infra}}, " +
				"webhook: {nodeSelector: {pool: infra}}}",
		},
		"the chart's own line is not repeated": {
			given: fixture.Release{Chart: "fleet", Version: "0.14.3", Profile: "nodeSelector: {kubernetes.io/os: linux, a.io/b: 'true'}"},
			want:  `nodeSelector: {a.io/b: "true"}`,
		},
		"against the chart's own line": {
			given: fixture.Release{Chart: "fleet", Version: "0.14.3", Profile: "nodeSelector: {kubernetes.io/os: windows}"},
			found: conflict + "is kept to other nodes",
		},
		"another value":    {given: fleet("nodeSelector: {pool: apps}"), found: conflict + "nodeSelector chooses other nodes"},
		"an affinity":      {given: fleet(required(elsewhere)), found: conflict + "affinity chooses other nodes"},
		"an empty term":    {given: fleet(required(elsewhere + ", {}")), found: conflict + "affinity chooses other nodes"},
		"one term will do": {given: fleet(required(elsewhere + ", " + anywhere)), want: "{nodeSelector: {pool: infra}, " + required(elsewhere+", "+anywhere) + "}"},
		"a shard's label":  {given: fleet("shards: [{id: a, nodeSelector: {pool: infra}}]"), found: conflict + "would be rendered beside it"},
		"a null":           {given: fixture.Release{Values: "fleet: {nodeSelector: {pool: null}}"}, found: conflict + "is null"},
		"not a map":        {given: fleet("nodeSelector: [pool]"), found: "error schema-invalid: is not a map"},
		"a patch": {
			given: fixture.Release{Patches: []fixture.Patch{{
				Target: "{kind: Deployment}", Text: "- {op: add, path: /spec/template/spec/nodeSelector, value: {pool: apps}}",
			}}},
			found: conflict + "rancher is kept to other nodes",
		},
	})
}

func TestPriorityClass(t *testing.T) {
	const want = "priorityClassName: high"
	seen := resolve.Site{PriorityClasses: []string{"high"}}
	testField(t, placement.PriorityClass{}, want, map[string]fieldCase{
		"seen":             {given: fixture.Release{Site: seen}, want: want},
		"unseen":           {want: want, found: "warning priority-class-unseen"},
		"missing, served":  {given: fixture.Release{Service: true}, want: want, found: "error priority-class-unseen"},
		"in other cluster": {given: fixture.Release{Site: seen, Spec: "kubeConfig: {secretRef: {name: a}}"}, want: want, found: "warning priority-class-unseen"},
		"Kubernetes' own":  {given: fixture.Release{Profile: "priorityClassName: system-node-critical"}, want: "priorityClassName: system-node-critical"},
		"the chart's own":  {given: fixture.Release{Profile: "priorityClassName: rancher-critical"}, want: "priorityClassName: rancher-critical"},
		"another":          {given: fleet("priorityClassName: low"), found: "error placement-conflict: priorityClassName names another"},
		"another, for one": {given: fixture.Release{Values: "webhook: {priorityClassName: low}"}, found: "error placement-conflict: webhook.priorityClassName"},
	})
}
