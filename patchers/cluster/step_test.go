package cluster_test

import (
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
	for name, tc := range map[string]struct {
		live   patchers.Object
		change func(*cluster.Input)
		want   step
	}{
		"admitted":                {live: admit(good), want: step{State: cluster.Patched, Open: true}},
		"held":                    {live: admit(bad), want: step{State: cluster.Held, Withdraw: true}},
		"past the webhook":        {live: good, want: step{State: cluster.Waiting, Withdraw: true, Nudge: true}},
		"past the webhook, wrong": {live: bad, want: step{State: cluster.Held, Withdraw: true, Nudge: true}},
		"an edited profile": {
			admit(good), func(in *cluster.Input) { in.Profiles = edited }, step{State: cluster.Waiting, Nudge: true},
		},
		"a pending chart": {
			admit(good), func(in *cluster.Input) { in.ChartError = cluster.ErrChartPending }, step{State: cluster.Waiting, Withdraw: true},
		},
		"an unwatched namespace": {good, func(in *cluster.Input) { in.Unwatched = true }, step{State: cluster.Held}},
	} {
		in := input(cluster.Strip(tc.live, cluster.Request{}))
		if tc.change != nil {
			tc.change(&in)
		}
		if got := cluster.Decide(in).Next(tc.live); got != tc.want {
			t.Errorf("%s: got %+v, want %+v", name, got, tc.want)
		}
	}
}
