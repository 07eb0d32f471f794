package server

import (
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

func (s *service) routes() *chi.Mux {
	router := chi.NewRouter()
	router.Use(s.observe, s.recoverPanics, protect, middleware.GetHead)
	router.NotFound(s.handle(notFound))
	router.MethodNotAllowed(s.handle(wrongMethod))

	router.Post("/v1/preview", s.handlePost(s.preview))
	router.Post("/v1/check", s.handlePost(s.check))
	router.Post("/v1/post-render", s.handlePost(s.postRender))
	router.Get("/v1/profiles", s.handle(s.listProfiles))
	router.Get("/v1/profiles/{name}", s.handle(s.showProfile))
	router.Get("/v1/schemas/{name}", s.handle(showSchema))
	router.Get("/openapi.json", s.handle(s.showOpenAPI))
	router.Get("/", s.handle(showPage))
	router.Post("/view", s.handlePost(s.view))
	router.Get("/assets/{name}", s.handle(showAsset))

	router.Get("/healthz", s.handle(alive))
	router.Get("/readyz", s.handle(s.ready))
	router.Get("/metrics", promhttp.HandlerFor(s.Registry, promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP)
	return router
}

// contentPolicy lets the page load its own script and style, and call this
// service. With Trusted Types, the browser refuses to parse any string as markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types 'none'"

// protect keeps browsers from running, and caches from keeping, what a caller posted.
func protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func notFound(_ http.ResponseWriter, r *http.Request) (reply, error) {
	return reply{}, refuse(http.StatusNotFound, "nothing is at %.200q; /openapi.json lists the routes", r.URL.Path)
}

func wrongMethod(w http.ResponseWriter, r *http.Request) (reply, error) {
	routes := chi.RouteContext(r.Context()).Routes
	allowed := slices.DeleteFunc([]string{http.MethodGet, http.MethodPost}, func(method string) bool {
		return !routes.Match(chi.NewRouteContext(), method, r.URL.Path)
	})
	if len(allowed) == 0 { // chi sends an unknown method here, whatever its path
		return notFound(w, r)
	}
	if allowed[0] == http.MethodGet {
		allowed = append(allowed, http.MethodHead)
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	const detail = "%.200q does not take %.20s; use %s"
	return reply{}, refuse(http.StatusMethodNotAllowed, detail, r.URL.Path, r.Method, allowed[0])
}

func alive(http.ResponseWriter, *http.Request) (reply, error) {
	return reply{http.StatusOK, mediaText, []byte("ok\n")}, nil
}

func (s *service) ready(w http.ResponseWriter, r *http.Request) (reply, error) {
	select {
	case <-s.stopping:
		return reply{}, refuse(http.StatusServiceUnavailable, "the service is stopping")
	default:
	}
	if err := s.Ready(); err != nil {
		return reply{}, refuse(http.StatusServiceUnavailable, "%v", err)
	}
	return alive(w, r)
}
