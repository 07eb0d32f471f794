package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/farrier-io/farrier/server/internal/drain"
)

const (
	// webhookTimeout is the most that the API server allows a webhook.
	webhookTimeout = 30 * time.Second
	drainTimeout   = 10 * time.Second
)

func (s *Service) serveWebhooks(ctx context.Context) error {
	listener, err := net.Listen("tcp", s.config.WebhookAddress)
	if err != nil {
		return fmt.Errorf("listening for webhooks: %w", err)
	}
	s.listening.Store(true)
	defer s.listening.Store(false)
	// The chart's preStop hook has let the API server turn away, so there is no delay.
	err = drain.Serve(ctx, listener.(*net.TCPListener), drain.Times{Timeout: drainTimeout}, &http.Server{
		Handler:        s.webhooks,
		TLSConfig:      s.tls,
		MaxHeaderBytes: 64 << 10,
		ReadTimeout:    webhookTimeout, WriteTimeout: webhookTimeout,
		// Longer than the API server's, so that it never reuses a closing connection.
		IdleTimeout: 2 * time.Minute,
		ErrorLog:    slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn),
	})
	if err != nil {
		return fmt.Errorf("serving webhooks: %w", err)
	}
	return nil
}
