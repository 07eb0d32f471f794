// Package server is Farrier's HTTP service.
package server

import (
	"encoding/json"
	"io"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/manifests"
)

const maxBody = 4 << 20

// Handler serves the routes.
func Handler() http.Handler {
	router := chi.NewRouter()
	router.Get("/healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	router.Post("/v1/preview", preview)
	return router
}

func preview(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	result, err := manifests.Patch(manifests.Request{
		Files:       []manifests.File{{Path: "-", Data: body}},
		ProfileName: r.URL.Query().Get("profile"),
		Options:     patchers.Options{ChartVersion: r.URL.Query().Get("chartVersion")},
	})
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if result.Report.HasError() {
		w.WriteHeader(http.StatusUnprocessableEntity)
	}
	_ = json.NewEncoder(w).Encode(result.Report)
}
