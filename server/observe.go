package server

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// other stands for any method or path that a caller made up, which keeps the
// number of series bounded and the caller's text out of the log.
const other = "other"

var (
	knownMethods = []string{http.MethodGet, http.MethodHead, http.MethodPost}
	polledRoutes = []string{"/healthz", "/readyz", "/metrics"}
)

type metrics struct {
	requests *prometheus.CounterVec
	duration *prometheus.HistogramVec
	inFlight prometheus.Gauge
}

func newMetrics(registry prometheus.Registerer, held func() int) metrics {
	in := promauto.With(registry)
	in.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "farrier_http_held_bytes", Help: "Bytes of bodies and of unsent answers.",
	}, func() float64 { return float64(held()) })
	return metrics{
		requests: in.NewCounterVec(prometheus.CounterOpts{
			Name: "farrier_http_requests_total", Help: "Requests answered.",
		}, []string{"method", "route", "code"}),
		duration: in.NewHistogramVec(prometheus.HistogramOpts{
			Name: "farrier_http_request_duration_seconds", Help: "Time from a request's headers to its answer.",
			Buckets: prometheus.ExponentialBuckets(0.0005, 3, 10),
		}, []string{"route"}),
		inFlight: in.NewGauge(prometheus.GaugeOpts{
			Name: "farrier_http_requests_in_flight", Help: "Requests that are being read, waiting or running.",
		}),
	}
}

func (s *service) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.metrics.inFlight.Inc()
		defer s.metrics.inFlight.Dec()
		start, answer := time.Now(), middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		next.ServeHTTP(answer, r)
		took := time.Since(start)

		method, route := r.Method, cmp.Or(chi.RouteContext(r.Context()).RoutePattern(), other)
		if !slices.Contains(knownMethods, method) {
			method = other
		}
		s.metrics.requests.WithLabelValues(method, route, strconv.Itoa(answer.Status())).Inc()
		s.metrics.duration.WithLabelValues(route).Observe(took.Seconds())
		level := slog.LevelInfo
		if slices.Contains(polledRoutes, route) {
			level = slog.LevelDebug
		}
		if !s.Logger.Enabled(r.Context(), level) {
			return
		}
		// The logger itself would walk the stack for a source line that is never printed.
		line := slog.NewRecord(time.Now(), level, "request", 0)
		line.AddAttrs(slog.String("method", method), slog.String("route", route), slog.Int("status", answer.Status()),
			slog.Int("bytes", answer.BytesWritten()), slog.Float64("seconds", float64(took.Microseconds())/1e6),
			slog.String("client", r.RemoteAddr))
		_ = s.Logger.Handler().Handle(r.Context(), line) // there is nowhere else to report it
	})
}

func (s *service) recoverPanics(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if cause := recover(); cause != nil {
				s.Logger.Error("panic", "cause", describePanic(cause), "stack", string(debug.Stack()))
				errFault.reply().write(w)
			}
		}()
		next.ServeHTTP(w, r)
	})
}

// describePanic trusts only the runtime's messages: a library's may quote the body.
func describePanic(cause any) string {
	if err, ok := cause.(runtime.Error); ok {
		return err.Error()
	}
	return fmt.Sprintf("a value of type %T", cause)
}
