package cluster_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
)

// sample is what version 0.1.0 stored for one release.
type sample struct {
	Git, Release patchers.Object
	ValuesFrom   string
	Secret       corev1.Secret
}

func readSample(t *testing.T, name string) (s sample) {
	t.Helper()
	text, err := os.ReadFile("testdata/stored-v1/" + name + ".yaml")
	if err == nil {
		err = yaml.Unmarshal(text, &s)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestStoredSamplesAreStillRead(t *testing.T) {
	// The plan of "emptied" wrote empty lists, and need not stay the same.
	for name, samePlan := range map[string]bool{
		"inline": true, "configmap": true, "secret": true, "repaired": true, "repaired-secret": true, "emptied": false,
	} {
		t.Run(name, func(t *testing.T) {
			s := readSample(t, name)
			git := cluster.Strip(s.Release, cluster.Request{})
			if diff := cmp.Diff(s.Git, git); diff != "" {
				t.Errorf("the record does not give back what Git said:\n%s", diff)
			}
			in := input(git, s.ValuesFrom)
			in.FlagsOut = cluster.FlagsOut(s.Secret.Annotations, s.Secret.Data, s.Release)
			decision := cluster.Decide(in)
			if decision.State != cluster.Patched || !cluster.Gated(s.Release) {
				t.Fatalf("the upgrade holds the release: %+v", decision)
			}
			remembered := cluster.Remembered(s.Secret.Annotations)
			if !slices.Contains(remembered, "extraEnv") || len(cluster.OptOutFindings(git, remembered)) == 0 {
				t.Errorf("the Secret remembers %q", remembered)
			}
			if !samePlan {
				if strings.Contains(asJSON(decision.Supplement), "[]") {
					t.Errorf("it still writes %v", decision.Supplement)
				}
				return
			}
			if diff := cmp.Diff(asJSON(s.Release["spec"]), asJSON(decision.Release["spec"])); diff != "" {
				t.Errorf("the spec has moved, so Flux would upgrade:\n%s", diff)
			}
			data, _ := in.OpenData(decision)
			delete(data, "approval")
			if diff := cmp.Diff(s.Secret.Data, data); diff != "" {
				t.Errorf("the values Secret has moved:\n%s", diff)
			}
		})
	}
}
