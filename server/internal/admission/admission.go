// Package admission speaks the API server's webhook protocol, once for every webhook.
package admission

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	admissionv1 "k8s.io/api/admission/v1"
)

// maxBody holds an object and its old version, each at the API server's limit.
const maxBody = 7 << 20

// Mutator says how to change an object. It cannot refuse one. An error is a
// fault of the service, to which the webhook's failure policy applies.
type Mutator func(context.Context, *admissionv1.AdmissionRequest) (Result, error)

// Result is a Mutator's answer.
type Result struct {
	// Patch is a JSON patch, and empty when nothing changes.
	Patch    []byte
	Warnings []string
}

// Router serves each webhook at POST /NAME.
type Router struct {
	*http.ServeMux
	log      *slog.Logger
	duration *prometheus.HistogramVec
}

// NewRouter makes a router with no webhooks.
func NewRouter(log *slog.Logger, metrics prometheus.Registerer) *Router {
	return &Router{ServeMux: http.NewServeMux(), log: log, duration: promauto.With(metrics).NewHistogramVec(prometheus.HistogramOpts{
		Name: "farrier_admission_duration_seconds",
		Help: "Time taken by admission requests, by webhook and result (patched, unchanged or error).",
	}, []string{"webhook", "result"})}
}

// Add adds a webhook.
func (r *Router) Add(name string, mutate Mutator) {
	r.HandleFunc("POST /"+name, func(w http.ResponseWriter, request *http.Request) {
		start := time.Now()
		result := r.serve(w, request, mutate)
		r.duration.WithLabelValues(name, result).Observe(time.Since(start).Seconds())
	})
}

func (r *Router) serve(w http.ResponseWriter, request *http.Request, mutate Mutator) (result string) {
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(http.MaxBytesReader(w, request.Body, maxBody)).Decode(&review); err != nil || review.Request == nil {
		http.Error(w, fmt.Sprintf("the body must be an AdmissionReview with a request, in at most %d MiB", maxBody>>20), http.StatusBadRequest)
		return "error"
	}
	answer, err := mutate(request.Context(), review.Request)
	if err != nil {
		r.log.Error("admission failed", "path", request.URL.Path, "namespace", review.Request.Namespace, "name", review.Request.Name, "error", err)
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return "error"
	}
	result = "unchanged"
	response := &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true, Warnings: answer.Warnings}
	if len(answer.Patch) > 0 {
		result, response.Patch, response.PatchType = "patched", answer.Patch, new(admissionv1.PatchTypeJSONPatch)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: review.TypeMeta, Response: response})
	return result
}
