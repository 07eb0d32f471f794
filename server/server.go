// Package server is Farrier's HTTP service: previews, checks, look-ups, probes and metrics.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server/internal/drain"
	"github.com/farrier-io/farrier/server/internal/openapi"
	"github.com/farrier-io/farrier/server/internal/throttle"
)

const (
	maxHeader = 32 << 10

	headerTimeout = 5 * time.Second
	readTimeout   = 20 * time.Second
	writeTimeout  = time.Minute
	idleTimeout   = 2 * time.Minute
	// drainTimeout fits within a pod's default grace period of 30 seconds.
	drainTimeout = 22 * time.Second
)

// Config is what the service needs of its surroundings. Every field is optional.
type Config struct {
	// Profiles lists the profiles besides the built-in ones. It is called for
	// each request, and its result is only read.
	Profiles func() []*schemas.PatchProfile
	// Ready says why /readyz should fail, or nil.
	Ready func() error
	// Registry gains the service's metrics, and is served at /metrics.
	Registry *prometheus.Registry
	// Logger gets a line for each request, without its path, query or body.
	Logger *slog.Logger
	// TLS makes the service speak HTTPS.
	TLS *tls.Config
	// DrainDelay is how long new connections are still taken, with /readyz
	// failing, once the service is told to stop.
	DrainDelay time.Duration
	// Version is the build, for the OpenAPI document.
	Version string
}

type service struct {
	Config
	// stopping is closed when the drain begins.
	stopping <-chan struct{}
	throttle *throttle.Throttle
	metrics  metrics
	openAPI  func() ([]byte, error)
}

func newService(ctx context.Context, config Config) *service {
	if config.Profiles == nil {
		config.Profiles = func() []*schemas.PatchProfile { return nil }
	}
	if config.Ready == nil {
		config.Ready = func() error { return nil }
	}
	config.Registry = cmp.Or(config.Registry, prometheus.NewRegistry())
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	bounds := throttle.New(limits())
	return &service{
		Config: config, stopping: ctx.Done(), throttle: bounds, metrics: newMetrics(config.Registry, bounds.Held),
		openAPI: sync.OnceValues(func() ([]byte, error) { return openapi.Document(config.Version) }),
	}
}

// Serve answers on the listener until ctx ends, and then until every request
// that it has accepted is answered. It closes the listener.
func Serve(ctx context.Context, listener *net.TCPListener, config Config) error {
	s := newService(ctx, config)
	s.Logger.Info("listening", "address", listener.Addr().String(), "tls", s.TLS != nil)
	defer context.AfterFunc(ctx, func() { s.Logger.Info("draining") })()
	return drain.Serve(ctx, listener, drain.Times{Delay: s.DrainDelay, Timeout: drainTimeout}, &http.Server{
		Handler:           s.routes(),
		TLSConfig:         s.TLS,
		MaxHeaderBytes:    maxHeader,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(s.Logger.Handler(), slog.LevelWarn),
	})
}
