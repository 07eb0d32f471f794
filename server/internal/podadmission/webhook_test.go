package podadmission

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/prometheus/client_golang/prometheus"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/farrier-io/farrier/patchers/pods"
	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server/internal/admission"
)

func review(group, kind, namespace, user, object string) []byte {
	return fmt.Appendf(nil, `{"request": {"uid": "1", "operation": "CREATE", "kind": {"group": %q, "kind": %q},
		"namespace": %q, "userInfo": {"username": %q}, "object": %s}}`, group, kind, namespace, user, object)
}

// FuzzPodWebhook holds that no request is refused, and that a patch applies,
// changes only tolerations and the drain label, and leaves nothing to patch. A
// patch that did not apply would fail the pod, whatever the failure policy.
func FuzzPodWebhook(f *testing.F) {
	const rancher = "system:serviceaccount:cattle-system:rancher"
	f.Add(review("", "Pod", "cattle-fleet-system", "u", `{"metadata": {"labels": {"app": "fleet-agent"}},
		"spec": {"serviceAccountName": "fleet-agent", "tolerations": [{"key": "node.kubernetes.io/unschedulable"}, {"key": "a", "new": 1}]}}`))
	f.Add(review("", "Pod", "cattle-system", rancher, `{"metadata": {"generateName": "helm-operation-", "labels": {"pod-impersonation.cattle.io/token": ""}}, "spec": {"tolerations": null}}`))
	f.Add(review("batch", "Job", "a", "system:serviceaccount:cattle-fleet-system:gitjob", `{"spec": {"template": {"spec": {"tolerations": []}}}}`))
	f.Add(review("batch", "CronJob", "fleet-local", rancher, `{"spec": {"jobTemplate": {"spec": {"template": {"spec": {"serviceAccountName": "rke2-machineconfig-cleanup-sa"}}}}}}`))
	f.Add(review("batch", "Job", "a", "u", `{"spec": null}`))

	router := admission.NewRouter(slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	router.Add("pods", Webhook(func() pods.Policy {
		return pods.Policy{Profile: schemas.BuiltInProfiles()[1].Spec, Released: []corev1.Toleration{{Key: "a"}}}
	}))
	f.Fuzz(func(t *testing.T, body []byte) {
		post(t, router, body)
		// The API server sends no key twice, which parsers read differently.
		var asked admissionv1.AdmissionReview
		var before, after map[string]any
		if json.Unmarshal(body, &asked) != nil || asked.Request == nil || json.Unmarshal(asked.Request.Object.Raw, &before) != nil {
			return
		}
		asked.Request.Object.Raw, _ = json.Marshal(before)
		body, _ = json.Marshal(asked)
		answer := post(t, router, body)
		if answer == nil {
			return
		}
		patch, err := jsonpatch.DecodePatch(answer)
		if err == nil {
			asked.Request.Object.Raw, err = patch.Apply(asked.Request.Object.Raw)
		}
		if err != nil || json.Unmarshal(asked.Request.Object.Raw, &after) != nil || !reflect.DeepEqual(rest(before), rest(after)) {
			t.Fatalf("patch %s gave %s, %v", answer, asked.Request.Object.Raw, err)
		}
		body, _ = json.Marshal(asked)
		if again := post(t, router, body); again != nil {
			t.Fatalf("patch %s is followed by %s", answer, again)
		}
	})
}

// post returns the patch, if there is one.
func post(t *testing.T, handler http.Handler, body []byte) []byte {
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, "/pods", bytes.NewReader(body)))
	if recorder.Code != http.StatusOK {
		return nil
	}
	var answer admissionv1.AdmissionReview
	if err := json.Unmarshal(recorder.Body.Bytes(), &answer); err != nil || !answer.Response.Allowed {
		t.Fatalf("answered %s, %v", recorder.Body, err)
	}
	return answer.Response.Patch
}

// rest is an object less the fields that may change.
func rest(object map[string]any) map[string]any {
	unstructured.RemoveNestedField(object, "metadata", "labels", "cluster.x-k8s.io/drain")
	unstructured.RemoveNestedField(object, "spec", "tolerations")
	unstructured.RemoveNestedField(object, "spec", "template", "spec", "tolerations")
	unstructured.RemoveNestedField(object, "spec", "jobTemplate", "spec", "template", "spec", "tolerations")
	return object
}
