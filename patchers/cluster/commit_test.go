package cluster_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
)

func TestUnfinished(t *testing.T) {
	kustomization := func(name, attempted, applied string, conditions ...string) patchers.Object {
		return parse(t, fmt.Sprintf("metadata: {name: %s}\nspec: {sourceRef: {name: git}}\n"+
			"status: {lastAttemptedRevision: %s, lastAppliedRevision: %s, conditions: [%s]}",
			name, attempted, applied, strings.Join(conditions, ", ")))
	}
	ready := func(reason string) string { return "{type: Ready, reason: " + reason + "}" }
	const working, checking = "{type: Reconciling, message: new}", "{type: Healthy, status: Unknown, message: new}"
	done, failed := kustomization("values", "b", "b", ready("ReconciliationSucceeded")), kustomization("values", "b", "a", ready("ReconciliationFailed"))
	behind := kustomization("own", "a", "a", ready("DependencyNotReady"))
	for name, tc := range map[string]struct {
		values, own patchers.Object
		awaited     string
	}{
		"applied":         {done, nil, ""},
		"applying":        {kustomization("values", "b", "b", ready("Progressing"), working), nil, "values"},
		"checking health": {kustomization("values", "b", "a", ready("Progressing"), working, checking), nil, ""},
		"after a cancelled check": {
			kustomization("values", "b", "a", ready("Progressing"), working, "{type: Healthy, status: Unknown, message: old}"), nil, "values",
		},
		"unhealthy":              {kustomization("values", "b", "a", ready("HealthCheckFailed")), nil, ""},
		"failed halfway":         {failed, nil, "values"},
		"blocked after that":     {kustomization("values", "b", "a", ready("DependencyNotReady")), nil, "values"},
		"suspended":              {set(t, failed, true, "spec", "suspend"), nil, ""},
		"the release is to come": {done, behind, "own"},
		"from another source":    {done, set(t, behind, "other", "spec", "sourceRef", "name"), ""},
		"the release has come":   {done, kustomization("own", "b", "b"), ""},
	} {
		got := cluster.Unfinished([]patchers.Object{tc.values}, tc.own)
		if (got == "") != (tc.awaited == "") || tc.awaited != "" && !strings.Contains(got, "/"+tc.awaited) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestValuesMovedAloneOutlastsAHold(t *testing.T) {
	in := input(release(t, fromConfigMap), "hostname: a")
	passed := cluster.Decide(in)
	approved, _ := in.OpenData(passed)
	later := cluster.Decide(input(release(t, fromConfigMap, "values: {replicas: 1}"), "hostname: b")).Release
	for name, stored := range map[string]map[string][]byte{"after an approval": approved, "from the start": nil} {
		in.Stored = stored
		in.Stored = in.ClosedData(passed.Hold("never"), passed.Release)
		moved := input(release(t, fromConfigMap), "hostname: b")
		moved.Stored = in.Stored
		moved.Stored = moved.ClosedData(passed.Await("soon"), passed.Release)
		if in.ValuesMovedAlone(passed.Release) || !moved.ValuesMovedAlone(passed.Release) || moved.ValuesMovedAlone(later) {
			t.Errorf("held %s, the Secret has %q", name, moved.Stored)
		}
	}
}
