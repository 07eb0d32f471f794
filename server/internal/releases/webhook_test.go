package releases

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/prometheus/client_golang/prometheus"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/tools/cache"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/server/internal/admission"
	"github.com/farrier-io/farrier/server/internal/store"
)

// facts is a cluster in which a release's first reference holds these values.
type facts struct {
	values string
	err    error
}

func (facts) Watches(string) bool { return true }

func (facts) Release(cache.ObjectName) patchers.Object { return nil }

func (f facts) Input(_ context.Context, release patchers.Object, _ store.Freshness) (patchers.Input, error) {
	return patchers.Input{Release: release, References: []patchers.Reference{{State: patchers.Read, Data: []byte(f.values)}}}, f.err
}

func (facts) ValuesSecret(context.Context, cache.ObjectName, store.Freshness) (*corev1.Secret, error) {
	return nil, nil
}

func (facts) Chart(context.Context, patchers.Object) (patchers.Chart, error) {
	return nil, errors.New("blocked")
}

func post(f facts, body []byte) *httptest.ResponseRecorder {
	router := admission.NewRouter(slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	router.Add("releases", Decider{Facts: f}.Admit, Marked)
	response := httptest.NewRecorder()
	router.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/releases", bytes.NewReader(body)))
	return response
}

func review(release []byte) []byte {
	object := runtime.RawExtension{Raw: release}
	body, _ := json.Marshal(admissionv1.AdmissionReview{Request: &admissionv1.AdmissionRequest{
		UID: "1", Operation: admissionv1.Update, Object: object, OldObject: object, Options: runtime.RawExtension{Raw: []byte("{}")},
	}})
	return body
}

// admit returns the release as the API server would store it.
func admit(t *testing.T, f facts, release []byte) ([]byte, *admissionv1.AdmissionResponse) {
	t.Helper()
	var answer admissionv1.AdmissionReview
	recorded := post(f, review(release))
	if err := json.Unmarshal(recorded.Body.Bytes(), &answer); err != nil || !answer.Response.Allowed || answer.Response.UID != "1" {
		t.Fatalf("the release was not admitted: %d %s", recorded.Code, recorded.Body)
	}
	if answer.Response.Patch == nil {
		return release, answer.Response
	}
	patch, err := jsonpatch.DecodePatch(answer.Response.Patch)
	if err == nil {
		release, err = patch.Apply(release)
	}
	if err != nil {
		t.Fatalf("the patch %s does not apply: %v", answer.Response.Patch, err)
	}
	return release, answer.Response
}

func optedIn(pin, spec string) []byte {
	return []byte(`{"metadata":{"name":"rancher","labels":{"farrier.io/enabled":"true"},"annotations":{"farrier.io/profile":"` + pin + `"}},` +
		`"spec":{"chart":{"spec":{"chart":"rancher","version":"2.13.3"}}` + spec + `}}`)
}

func TestMissingProfileWarnsAndAdmits(t *testing.T) {
	_, response := admit(t, facts{}, optedIn("absent", ""))
	if len(response.Warnings) != 1 || !strings.Contains(response.Warnings[0], "pin-mismatch") {
		t.Errorf("got warnings %q", response.Warnings)
	}
}

func TestFaultsAreNotAnswers(t *testing.T) {
	for name, tc := range map[string]struct {
		facts facts
		body  []byte
		want  int
	}{
		"no request":            {body: []byte("{}"), want: http.StatusBadRequest},
		"an API server failure": {facts: facts{err: errors.New("down")}, body: review(optedIn("default", "")), want: http.StatusInternalServerError},
	} {
		if got := post(tc.facts, tc.body).Code; got != tc.want {
			t.Errorf("%s: status %d, want %d", name, got, tc.want)
		}
	}
}

// Any release is admitted with a patch that applies, is gated exactly when it
// is opted in, and needs no second patch. Fuzz with -fuzzminimizetime 5x, or
// shrinking each new input takes all the time.
func FuzzAdmit(f *testing.F) {
	f.Add(optedIn("default", ""), "")
	f.Add(optedIn("control-plane", `,"values":{"features":"a=b","extraEnv":[{"name":"CATTLE_FEATURES","value":"legacy=true"}]}`), "")
	f.Add(optedIn("control-plane", `,"values":{"features":"legacy=true","fleet":"a: b"},"postRenderers":[{"kustomize":{}}],`+
		`"valuesFrom":[{"kind":"Secret","name":"a"}]`), "extraEnv: [{name: CATTLE_FEATURES, value: fleet=true}]\nwebhook: {tolerations: []}")
	f.Add(optedIn("default", `,"valuesFrom":[{"kind":"ConfigMap","name":"a","targetPath":"extraTolerations[0].key"}]`), "a")
	f.Add([]byte(`{"metadata":{"name":"a","annotations":{"farrier.io/applied":"{\"v\":1,\"edits\":[{\"path\":[\"values\",\"a\"],\"was\":[1]}]}"}},"spec":{}}`), "")
	f.Fuzz(func(t *testing.T, sent []byte, values string) {
		// The API server sends an object, encoded by itself.
		var object patchers.Object
		if kjson.Unmarshal(sent, &object) != nil || object == nil {
			return
		}
		sent, _ = json.Marshal(object)
		admitted, _ := admit(t, facts{values: values}, sent)
		var stored patchers.Object
		if err := kjson.Unmarshal(admitted, &stored); err != nil {
			t.Fatal(err)
		}
		if in := cluster.OptedIn(object); cluster.Gated(stored) != in || cluster.Edited(stored) != in {
			t.Fatalf("opted in: %v; admitted as %s", in, admitted)
		}
		if _, again := admit(t, facts{values: values}, admitted); again.Patch != nil {
			t.Fatalf("%s was patched again: %s", admitted, again.Patch)
		}
	})
}
