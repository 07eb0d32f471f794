package cluster_test

import (
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
)

func TestNext(t *testing.T) {
	type step = cluster.Step
	admit := func(git patchers.Object) patchers.Object { return cluster.Decide(input(git)).Release }
	good, bad := release(t), release(t, `values: {features: "typo=true"}`)
	edited := []*schemas.PatchProfile{{Spec: schemas.ProfileSpec{Tolerations: []schemas.Toleration{{Key: "a", Operator: "Exists"}}}}}
	edited[0].Name = "control-plane"
	record := schemas.Path{"metadata", "annotations", "farrier.io/applied"}
	oldRecord := set(t, admit(good), strings.Replace(record.Text(admit(good)), `"v":2`, `"v":1`, 1), record...)
	for name, tc := range map[string]struct {
		live   patchers.Object
		change func(*cluster.Input)
		state  cluster.State
		want   step
	}{
		"admitted":                {admit(good), nil, cluster.Patched, step{Open: true}},
		"held":                    {admit(bad), nil, cluster.Held, step{Close: true}},
		"past the webhook":        {good, nil, cluster.Waiting, step{Close: true, Nudge: true}},
		"past the webhook, wrong": {bad, nil, cluster.Held, step{Close: true, Nudge: true}},
		"an older record":         {oldRecord, nil, cluster.Waiting, step{Nudge: true}},
		"an edited profile":       {admit(good), func(in *cluster.Input) { in.Profiles = edited }, cluster.Waiting, step{Nudge: true}},
		"a pending chart": {
			admit(good), func(in *cluster.Input) { in.ChartError = cluster.ErrChartPending }, cluster.Waiting, step{Close: true},
		},
		"someone else's Secret":  {admit(good), func(in *cluster.Input) { in.NameTaken = true }, cluster.Held, step{Nudge: true}},
		"an unwatched namespace": {good, func(in *cluster.Input) { in.Unwatched = true }, cluster.Held, step{}},
	} {
		in := input(cluster.Strip(tc.live, cluster.Request{}))
		if tc.change != nil {
			tc.change(&in)
		}
		if meanwhile, got := cluster.Decide(in).Next(tc.live); got != tc.want || meanwhile.State != tc.state {
			t.Errorf("%s: got %s and %+v, want %s and %+v", name, meanwhile.State, got, tc.state, tc.want)
		}
	}
}

func TestAMoveToOtherStorageClosesTheGate(t *testing.T) {
	admit := func(spec ...string) cluster.Decision { return cluster.Decide(input(release(t, spec...))) }
	const remote = "kubeConfig: {secretRef: {name: a}}"
	for name, c := range map[string]struct {
		old      patchers.Object
		decision cluster.Decision
		closes   bool
	}{
		"a new release":     {nil, admit(), false},
		"the same storage":  {admit().Release, admit("releaseName: rancher"), false},
		"another name":      {admit().Release, admit("releaseName: ui"), true},
		"another namespace": {admit().Release, admit("storageNamespace: helm"), true},
		"into reach":        {admit(remote).Release, admit(), true},
		"out of reach":      {admit().Release, admit(remote), false},
	} {
		live := c.decision.Replacing(c.old)
		_, step := c.decision.Next(live)
		if want := (cluster.Step{Close: c.closes, Nudge: c.closes, Open: !c.closes}); step != want {
			t.Errorf("%s: got %+v", name, step)
		}
		if again := cluster.Decide(input(cluster.Strip(live, cluster.Request{}))); !c.decision.Admitted(again.Replacing(live)) {
			t.Errorf("%s: a nudge does not open it", name)
		}
	}
}
