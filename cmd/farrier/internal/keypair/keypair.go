// Package keypair serves a certificate from files that are renewed in place.
package keypair

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"
)

const reloadEvery = 10 * time.Second

// Watch loads the pair now, and again at intervals until ctx ends. A pair that
// fails to load later, as a half-renewed one does, leaves the last in use.
func Watch(ctx context.Context, certFile, keyFile string, logger *slog.Logger) (*tls.Config, error) {
	var current atomic.Pointer[tls.Certificate]
	load := func() error {
		pair, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err != nil {
			return fmt.Errorf("%s and %s: %w; give a PEM certificate and its key", certFile, keyFile, err)
		}
		current.Store(&pair)
		return nil
	}
	if err := load(); err != nil {
		return nil, err
	}
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(reloadEvery):
				if err := load(); err != nil {
					logger.Warn("keeping the last certificate", "error", err)
				}
			}
		}
	}()
	return &tls.Config{
		MinVersion:     tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return current.Load(), nil },
	}, nil
}
