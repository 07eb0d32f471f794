package cluster_test

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
)

func TestARepairThatHasGoneOutNeedsNoConsent(t *testing.T) {
	for home, stating := range map[string]func(flags string) cluster.Input{
		"inline": func(flags string) cluster.Input { return input(release(t, `values: {features: "`+flags+`"}`)) },
		"a Secret": func(flags string) cluster.Input {
			return input(release(t, "valuesFrom: [{kind: Secret, name: values}]"), "features: "+flags)
		},
	} {
		const untidy = "legacy=true, harvester=false"
		allowed := stating(untidy)
		allowed.Release = set(t, allowed.Release, "features-repaired", "metadata", "annotations", schemas.AllowAnnotation)
		first := cluster.Decide(allowed)
		data, _ := allowed.OpenData(first)
		notice := cluster.Input{Stored: data}.ClosedData(first.Hold("for another cause"), first.Release)
		noted := map[string]string{cluster.FlagsAnnotation: first.FlagsOut}

		for name, tc := range map[string]struct {
			flags, out string
			want       cluster.State
		}{
			"a first repair":       {untidy, "", cluster.Held},
			"after a hold":         {untidy, cluster.FlagsOut(noted, notice, nil), cluster.Patched},
			"with no annotation":   {untidy, cluster.FlagsOut(nil, data, first.Release), cluster.Patched},
			"held from the start":  {untidy, cluster.FlagsOut(nil, notice, first.Release), cluster.Held},
			"other flags":          {"legacy=true, harvester=true", first.FlagsOut, cluster.Held},
			"one more, by mistake": {untidy + ", rke2=true", first.FlagsOut, cluster.Held},
		} {
			in := stating(tc.flags)
			in.FlagsOut = tc.out
			if got := cluster.Decide(in); got.State != tc.want {
				t.Errorf("%s, %s: it is %s, with %v", home, name, got.State, errorCodes(got))
			}
		}
	}
}
