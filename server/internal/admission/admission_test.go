package admission

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/prometheus/client_golang/prometheus"
	admissionv1 "k8s.io/api/admission/v1"
)

func serving(mutate func() (Result, error)) *Router {
	router := NewRouter(slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	router.Add("hook",
		func(context.Context, *admissionv1.AdmissionRequest) (Result, error) { return mutate() },
		func(object []byte) bool { return !strings.Contains(string(object), "theirs") })
	return router
}

func post(router *Router, object string) *httptest.ResponseRecorder {
	body := strings.NewReader(`{"request": {"uid": "1", "object": ` + object + `}}`)
	response := httptest.NewRecorder()
	router.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/hook", body))
	return response
}

func list(items int) string {
	return `{"a": [` + strings.Repeat("0,", items) + `0]}`
}

func TestAnswers(t *testing.T) {
	for name, tc := range map[string]struct {
		object string
		result Result
		err    error
		status int
		text   string
	}{
		"unchanged":        {object: "{}", status: 200, text: `"uid":"1","allowed":true}`},
		"patched":          {object: "{}", result: Result{Patch: []byte("[]")}, status: 200, text: `"patchType":"JSONPatch"`},
		"refused":          {object: "{}", result: Result{Refusal: "no"}, status: 200, text: `"allowed":false`},
		"a fault":          {object: "{}", err: errors.New("down"), status: 500, text: "down"},
		"not JSON":         {object: "{", status: 400, text: "AdmissionReview"},
		"too many bytes":   {object: `"` + strings.Repeat("x", maxBody) + `"`, status: 413, text: "4 MiB"},
		"too many items":   {object: list(maxItems), status: 413, text: "50000 items"},
		"YAML in a string": {object: `{"a": "` + strings.Repeat(`a: 0\n`, maxItems) + `"}`, status: 413, text: "items"},
		"another's, large": {object: `{"theirs": ` + list(maxItems) + "}", err: errors.New("called"), status: 200, text: "true"},
	} {
		got := post(serving(func() (Result, error) { return tc.result, tc.err }), tc.object)
		if got.Code != tc.status || !strings.Contains(got.Body.String(), tc.text) {
			t.Errorf("%s: got %d %s", name, got.Code, got.Body)
		}
	}
}

func TestWorkIsBoundedAndOthersDoNotWaitForIt(t *testing.T) {
	for object, want := range map[string]int32{"{}": running, list(maxItems / 2): 1} {
		synctest.Test(t, func(t *testing.T) {
			var working atomic.Int32
			finish := make(chan struct{})
			router := serving(func() (Result, error) {
				working.Add(1)
				<-finish
				return Result{}, nil
			})
			var requests sync.WaitGroup
			for range 20 {
				requests.Go(func() { post(router, object) })
			}
			synctest.Wait()
			if got := working.Load(); got != want {
				t.Errorf("%d requests of %d bytes are worked on at once, want %d", got, len(object), want)
			}
			if got := post(router, `{"theirs": true}`); got.Code != http.StatusOK {
				t.Errorf("another's object gets %d", got.Code)
			}
			if got := post(router, object); got.Code != http.StatusServiceUnavailable {
				t.Errorf("a request that has waited too long gets %d", got.Code)
			}
			close(finish)
			requests.Wait()
		})
	}
}
