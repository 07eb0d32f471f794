package server

import (
	"bytes"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/farrier-io/farrier/schemas"
)

// These tests cover what no request can bring about. The others are in test/service.

func call(routes http.Handler, method, target string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	routes.ServeHTTP(answer, httptest.NewRequest(method, target, strings.NewReader("kind: Namespace\n")))
	return answer
}

func mustBeProblem(t *testing.T, answer *httptest.ResponseRecorder, status int, retryAfter, cause string) {
	t.Helper()
	if answer.Code != status || answer.Header().Get("Content-Type") != mediaProblem ||
		answer.Header().Get("Retry-After") != retryAfter || !strings.Contains(answer.Body.String(), cause) {
		t.Errorf("got %d, %v, %s", answer.Code, answer.Header(), answer.Body)
	}
}

func TestAPanicCostsOneRequest(t *testing.T) {
	var log bytes.Buffer
	broken := true
	s := newService(t.Context(), Config{
		Logger: slog.New(slog.NewTextHandler(&log, nil)),
		Profiles: func() []*schemas.PatchProfile {
			if broken {
				panic("a library quotes the canary")
			}
			return nil
		},
	})
	routes := s.routes()
	// If a panic kept its turn, these would use them all up.
	for range limits().Running + 1 {
		mustBeProblem(t, call(routes, http.MethodPost, "/v1/preview"), 500, "", "report that as a bug")
	}
	if text := log.String(); !strings.Contains(text, "server_test.go") || !strings.Contains(text, "status=500") || strings.Contains(text, "canary") {
		t.Errorf("the log is:\n%s", text)
	}
	broken = false
	if answer := call(routes, http.MethodPost, "/v1/preview"); answer.Code != http.StatusOK || s.throttle.Held() != 0 {
		t.Errorf("afterwards: %d, with %d bytes held", answer.Code, s.throttle.Held())
	}
}

func TestWorkPastTheBoundIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stalled := make(chan struct{})
		routes := newService(t.Context(), Config{Profiles: func() []*schemas.PatchProfile {
			<-stalled
			return nil
		}}).routes()
		admitted := limits().Running + limits().Waiting
		statuses := make(chan int, admitted)
		for range admitted {
			go func() { statuses <- call(routes, http.MethodPost, "/v1/preview").Code }()
		}
		synctest.Wait()
		mustBeProblem(t, call(routes, http.MethodPost, "/v1/post-render"), 429, "1", "try again")
		if status := call(routes, http.MethodGet, "/healthz").Code; status != http.StatusOK {
			t.Errorf("a probe gets %d", status)
		}
		close(stalled)
		for range admitted {
			if status := <-statuses; status != http.StatusOK {
				t.Fatalf("an admitted request gets %d", status)
			}
		}
	})
}

func TestReadinessSaysWhatIsMissing(t *testing.T) {
	routes := newService(t.Context(), Config{Ready: func() error { return errors.New("no cache yet") }}).routes()
	mustBeProblem(t, call(routes, http.MethodGet, "/readyz"), 503, "1", "no cache yet")
}
