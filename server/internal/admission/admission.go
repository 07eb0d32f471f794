// Package admission speaks the API server's webhook protocol, once for every webhook.
package admission

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/farrier-io/farrier/server/internal/throttle"
)

var errMalformed = errors.New("the body must be an AdmissionReview with a request")

// Mutator answers one request. An error is a fault of the service, to which the
// webhook's failure policy applies.
type Mutator func(context.Context, *admissionv1.AdmissionRequest) (Result, error)

// Result is a Mutator's answer. The zero value admits the object as it is.
type Result struct {
	// Patch is a JSON patch, and empty when nothing changes.
	Patch    []byte
	Warnings []string
	// Refusal, if set, says why the request is denied.
	Refusal string
}

// Filter says whether an object concerns a webhook. It runs before any limit on
// work, so it must decode only fields of a fixed number.
type Filter func(object []byte) bool

// Router serves each webhook at POST /NAME.
type Router struct {
	*http.ServeMux
	log      *slog.Logger
	duration *prometheus.HistogramVec
}

// NewRouter makes a router with no webhooks.
func NewRouter(log *slog.Logger, metrics prometheus.Registerer) *Router {
	duration := promauto.With(metrics).NewHistogramVec(prometheus.HistogramOpts{
		Name: "farrier_admission_duration_seconds",
		Help: "Time taken by admission requests, by webhook and result (patched, unchanged, refused or error).",
	}, []string{"webhook", "result"})
	return &Router{ServeMux: http.NewServeMux(), log: log, duration: duration}
}

// Add adds a webhook. An object that fails a filter is admitted at once.
func (r *Router) Add(name string, mutate Mutator, filters ...Filter) {
	// Each has limits of its own, so that a flood of one kind delays no other.
	hook := webhook{mutate: mutate, filters: filters, throttle: throttle.New(limits), log: r.log.With("webhook", name)}
	r.HandleFunc("POST /"+name, func(w http.ResponseWriter, request *http.Request) {
		start := time.Now()
		outcome := hook.serve(w, request)
		r.duration.WithLabelValues(name, outcome).Observe(time.Since(start).Seconds())
	})
}

type webhook struct {
	mutate   Mutator
	filters  []Filter
	throttle *throttle.Throttle
	log      *slog.Logger
}

// envelope is the part of a review that costs no more to decode than its bytes.
type envelope struct {
	metav1.TypeMeta
	Request *struct {
		UID    types.UID       `json:"uid"`
		Object json.RawMessage `json:"object"`
	} `json:"request"`
}

func (h webhook) serve(w http.ResponseWriter, request *http.Request) (outcome string) {
	meter := h.throttle.Meter(http.MaxBytesReader(w, request.Body, maxBody))
	defer meter.Close()
	body, err := io.ReadAll(meter)
	if err != nil {
		return fail(w, err)
	}
	var sent envelope
	if json.Unmarshal(body, &sent) != nil || sent.Request == nil {
		return fail(w, errMalformed)
	}
	var result Result
	if h.concerns(sent.Request.Object) {
		result, err = h.review(request.Context(), body)
	}
	if err != nil {
		return fail(w, err)
	}
	response, outcome := result.response(sent.Request.UID)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: sent.TypeMeta, Response: response})
	return outcome
}

func (h webhook) concerns(object []byte) bool {
	for _, filter := range h.filters {
		if !filter(object) {
			return false
		}
	}
	return true
}

func (h webhook) review(ctx context.Context, body []byte) (result Result, err error) {
	err = h.inTurn(ctx, body, func() error {
		var review admissionv1.AdmissionReview
		if json.Unmarshal(body, &review) != nil {
			return errMalformed
		}
		result, err = h.mutate(ctx, review.Request)
		if err != nil {
			h.log.Error("admission failed", "namespace", review.Request.Namespace, "name", review.Request.Name, "error", err)
		}
		return err
	})
	return result, err
}

func (r Result) response(uid types.UID) (_ *admissionv1.AdmissionResponse, outcome string) {
	response := &admissionv1.AdmissionResponse{UID: uid, Allowed: r.Refusal == "", Warnings: r.Warnings}
	switch {
	case r.Refusal != "":
		response.Result = &metav1.Status{Code: http.StatusForbidden, Message: r.Refusal}
		return response, "refused"
	case len(r.Patch) > 0:
		response.Patch, response.PatchType = r.Patch, new(admissionv1.PatchTypeJSONPatch)
		return response, "patched"
	}
	return response, "unchanged"
}

func fail(w http.ResponseWriter, err error) (outcome string) {
	status := http.StatusInternalServerError
	var overBytes *http.MaxBytesError
	switch {
	case errors.As(err, &overBytes), errors.Is(err, errTooLarge):
		status, err = http.StatusRequestEntityTooLarge, errTooLarge
	case errors.Is(err, throttle.ErrBusy):
		status = http.StatusServiceUnavailable
	case errors.Is(err, errMalformed):
		status = http.StatusBadRequest
	}
	http.Error(w, err.Error(), status)
	return "error"
}
