package cluster

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// webhookTimeout is the most that the API server allows a webhook.
const webhookTimeout = 30 * time.Second

func (s *Service) serveWebhooks(ctx context.Context) error {
	listener, err := net.Listen("tcp", s.config.WebhookAddress)
	if err != nil {
		return fmt.Errorf("listening for webhooks: %w", err)
	}
	server := &http.Server{
		Handler:     s.webhooks,
		TLSConfig:   &tls.Config{GetCertificate: s.certs.GetCertificate},
		ReadTimeout: webhookTimeout, WriteTimeout: webhookTimeout,
		// Longer than the API server's, so that it never reuses a closing connection.
		IdleTimeout: 2 * time.Minute,
		ErrorLog:    slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.ServeTLS(listener, "", "") }()
	s.listening.Store(true)
	defer s.listening.Store(false)
	select {
	case err := <-failed:
		return fmt.Errorf("serving webhooks: %w", err)
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return server.Shutdown(drain)
}
