package pods_test

import (
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers/pods"
	"github.com/farrier-io/farrier/schemas"
)

func TestExportUsesTheAPIThatKubernetesServes(t *testing.T) {
	for kubeVersion, want := range map[string]string{
		"": "/v1\n", "1.37": "/v1\n", "v1.36.0-rc.1": "/v1\n",
		"1.35.9": "/v1beta1=true", "v1.34.3+rke2r1": "/v1beta1\n", "1.33": "/v1alpha1\n", "1.32.0": "/v1alpha1=true",
		"1.31.14": "upgrade it to 1.32.0", "latest": "not a version",
	} {
		stream, err := pods.Export(&schemas.PatchProfile{}, kubeVersion)
		if err != nil {
			stream = []byte(err.Error())
		}
		if !strings.Contains(string(stream), want) {
			t.Errorf("Kubernetes %q: want %q in %.400s", kubeVersion, want, stream)
		}
	}
}

func TestExportRefusesWhatItWouldLeaveOut(t *testing.T) {
	for want, toleration := range map[string]schemas.Toleration{
		"cordoned node":      {Operator: "Exists"},
		"Kubernetes refuses": {Key: "a", Value: `") + object.spec + ("`},
		"more seconds":       {Key: "a", Effect: "NoExecute", TolerationSeconds: new(int64(1) << 53)},
	} {
		profile := &schemas.PatchProfile{Spec: schemas.ProfileSpec{Tolerations: []schemas.Toleration{toleration}}}
		if _, err := pods.Export(profile, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
