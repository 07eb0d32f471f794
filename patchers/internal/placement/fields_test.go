package placement_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/render"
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
	const exists, notApps = "{matchExpressions: [{key: pool, operator: Exists}]}", "{matchExpressions: [{key: pool, operator: NotIn, values: [apps]}]}"
	const inZone = "{matchExpressions: [{key: zone, operator: In, values: [a]}]}"
	untriable := func(field, value string) fixture.Release {
		r := fleet("")
		r.Patches = adding("{labelSelector: a=b}", field, value)
		return r
	}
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
		"another value":                    {given: fleet("nodeSelector: {pool: apps}"), found: conflict + "nodeSelector chooses other nodes"},
		"an affinity":                      {given: fleet(required(elsewhere)), found: conflict + "affinity chooses other nodes"},
		"an empty term":                    {given: fleet(required(elsewhere + ", {}")), found: conflict + "affinity chooses other nodes"},
		"one term will do":                 {given: fleet(required(elsewhere + ", " + anywhere)), want: "{nodeSelector: {pool: infra}, " + required(elsewhere+", "+anywhere) + "}"},
		"a shard's label":                  {given: fleet("shards: [{id: a, nodeSelector: {pool: infra}}]"), found: conflict + "would be rendered beside it"},
		"a null":                           {given: fixture.Release{Values: "fleet: {nodeSelector: {pool: null}}"}, found: conflict + "is null"},
		"not a map":                        {given: fleet("nodeSelector: [pool]"), found: "error schema-invalid: is not a map"},
		"not a list":                       {given: fixture.Release{Values: "extraNodeSelectorTerms: {pool: a}"}, found: "error schema-invalid: is not a list"},
		"a shard's other label":            {given: fleet("shards: [{id: a, nodeSelector: {disk: ssd}}]"), want: "{nodeSelector: {pool: infra}, shards: [{id: a, nodeSelector: {disk: ssd}}]}"},
		"an affinity that any value meets": {given: fleet(required(exists)), want: "{nodeSelector: {pool: infra}, " + required(exists) + "}"},
		"one against another value":        {given: fleet(required(notApps)), want: "{nodeSelector: {pool: infra}, " + required(notApps) + "}"},
		"one on another label":             {given: fleet(required(inZone)), want: "{nodeSelector: {pool: infra}, " + required(inZone) + "}"},
		"a patch that cannot be tried":     {given: untriable("nodeSelector", "{pool: apps}"), found: conflict + "may choose other nodes"},
		"on another label":                 {given: untriable("nodeSelector", "{disk: ssd}"), want: "nodeSelector: {pool: infra}"},
		"or about something else":          {given: untriable("containers/0/image", "pool"), want: "nodeSelector: {pool: infra}"},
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
		"seen":                       {given: fixture.Release{Site: seen}, want: want},
		"unseen":                     {want: want, found: "warning priority-class-unseen"},
		"missing, served":            {given: fixture.Release{Service: true}, want: want, found: "error priority-class-unseen"},
		"in other cluster":           {given: fixture.Release{Site: seen, Spec: "kubeConfig: {secretRef: {name: a}}"}, want: want, found: "warning priority-class-unseen"},
		"Kubernetes' own":            {given: fixture.Release{Profile: "priorityClassName: system-node-critical"}, want: "priorityClassName: system-node-critical"},
		"the chart's own":            {given: fixture.Release{Profile: "priorityClassName: rancher-critical"}, want: "priorityClassName: rancher-critical"},
		"another":                    {given: fleet("priorityClassName: low"), found: "error placement-conflict: priorityClassName names another"},
		"another, for one":           {given: fixture.Release{Values: "webhook: {priorityClassName: low}"}, found: "error placement-conflict: webhook.priorityClassName"},
		"by a patch":                 {given: fixture.Release{Patches: adding("{kind: Job}", "priorityClassName", "low")}, found: "error placement-conflict: is given another class"},
		"the same by a patch":        {given: fixture.Release{Site: seen, Patches: adding("{kind: Job}", "priorityClassName", "high")}, want: want},
		"unseen, and only in values": {given: fleet(""), want: want, found: "warning priority-class-unseen"},
	})
}

func adding(target, field, value string) []fixture.Patch {
	return []fixture.Patch{{Target: target, Text: "- {op: add, path: /spec/template/spec/" + field + ", value: " + value + "}"}}
}

func TestAPatchKeepsThePodsOwnSelector(t *testing.T) {
	target, draft := fixture.Release{Profile: "nodeSelector: {pool: infra}"}.Resolve(t)
	wish, _ := placement.NodeSelector{}.Resolve(target, draft.Values)
	fixture.Equal(t, wish.Merge(fixture.Tree(t, "nodeSelector: {disk: ssd}")), "{disk: ssd, pool: infra}")
}

func TestLacks(t *testing.T) {
	profile := fixture.Profile(t, "nodeSelector: {pool: infra}").Spec
	requiring := func(terms string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
	}
	term := func(expression string) string { return "{matchExpressions: [{" + expression + "}]}" }
	inPool := term("key: pool, operator: In, values: [infra]")
	for spec, lacks := range map[string]bool{
		"nodeSelector: {pool: infra}": false,
		"nodeSelector: {pool: apps}":  true,
		"nodeSelector: {disk: ssd}":   true,
		requiring(inPool):             false,
		requiring(inPool + ", {}"):    false,
		requiring(inPool + ", " + term("key: zone, operator: In, values: [infra]")): true,
		requiring(term("key: pool, operator: In, values: [infra, apps]")):           true,
		requiring(term("key: pool, operator: NotIn, values: [infra]")):              true,
	} {
		pod := render.Placement(fixture.Tree(t, spec))
		if got := (placement.NodeSelector{}).Lacks(profile, catalog.Workload{}, &pod); got != lacks {
			t.Errorf("%s: got %t", spec, got)
		}
	}
	var hook catalog.Workload
	hook.Hook = true
	if (placement.PriorityClass{}).Lacks(fixture.Profile(t, "priorityClassName: high").Spec, hook, &corev1.PodSpec{}) {
		t.Error("a hook misses the class")
	}
}

func TestUndo(t *testing.T) {
	const inPool, zone = "{key: pool, operator: In, values: [infra]}", "{key: zone, operator: Exists}"
	const terms, narrowed = `{"v":2,"set":{"extraNodeSelectorTerms":["pool=infra"]}}`, `{"v":2,"set":{"agentAffinity":["0","pool=infra"]}}`
	requiring := func(terms, more string) string {
		return "agentAffinity: {nodeAffinity: {" + more + "requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
	}
	const ours, named, preferred = "{matchExpressions: [" + inPool + "]}", "matchFields: [a]", "preferredDuringSchedulingIgnoredDuringExecution: [a]"
	for name, c := range map[string]struct{ record, values, want string }{
		"a label":       {`{"v":2,"set":{"fleet.nodeSelector.pool":["infra"]}}`, "fleet: {nodeSelector: {pool: infra, a: b}}", "fleet: {nodeSelector: {a: b}}"},
		"a class":       {`{"v":2,"set":{"priorityClassName":["high"]}}`, "priorityClassName: high", ""},
		"an expression": {terms, "extraNodeSelectorTerms: [" + zone + ", " + inPool + "]", "extraNodeSelectorTerms: [" + zone + "]"},
		"not one that was widened": {
			terms, "extraNodeSelectorTerms: [{key: pool, operator: In, values: [infra, b]}]", "extraNodeSelectorTerms: [{key: pool, operator: In, values: [infra, b]}]",
		},
		"nor one that was turned round": {
			terms, "extraNodeSelectorTerms: [{key: pool, operator: NotIn, values: [infra]}]", "extraNodeSelectorTerms: [{key: pool, operator: NotIn, values: [infra]}]",
		},
		"a term that was added since": {narrowed, requiring(ours+", {matchExpressions: ["+zone+"]}", ""), requiring("{matchExpressions: ["+zone+"]}", "")},
		"a field that was":            {narrowed, requiring("{matchExpressions: ["+inPool+"], "+named+"}", ""), requiring("{"+named+"}", "")},
		"a preference that was":       {narrowed, requiring(ours, preferred+", "), "agentAffinity: {nodeAffinity: {" + preferred + "}}"},
		"nothing else":                {narrowed, requiring(ours, ""), ""},
	} {
		t.Run(name, func(t *testing.T) {
			_, draft := fixture.Release{Values: c.values, Record: c.record}.Resolve(t)
			placement.Undo(draft)
			fixture.Equal(t, draft.Values.Typed, c.want)
		})
	}
}
