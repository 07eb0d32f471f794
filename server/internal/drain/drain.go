// Package drain stops an HTTP server without losing a request.
//
// http.Server.Shutdown alone loses three kinds: those on connections that the
// kernel holds for the listener, those on accepted connections that are not read
// yet, and those that a busy client sends just as its connection falls idle. So
// clients are first told to hang up, and Shutdown comes last.
package drain

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// lastCall is how long an open connection has to send one more request.
const lastCall = time.Second

// Times pace a drain.
type Times struct {
	// Delay passes before the listener closes.
	Delay time.Duration
	// Timeout is how long the last requests may take.
	Timeout time.Duration
}

// Serve runs the server until ctx ends, and drains it. It takes the server's
// ConnState hook.
func Serve(ctx context.Context, tcp *net.TCPListener, times Times, server *http.Server) error {
	defer server.Close()
	var open atomic.Int64
	server.ConnState = func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			open.Add(1)
		case http.StateClosed, http.StateHijacked:
			open.Add(-1)
		}
	}
	server.Handler = hangUpAfter(ctx, server.Handler)
	accepting := &listener{TCPListener: tcp}
	defer context.AfterFunc(ctx, func() { accepting.closeIn(times.Delay) })()
	if err := serve(server, accepting); !errors.Is(err, errDrained) {
		return err
	}

	for end := time.Now().Add(lastCall); open.Load() > 0 && time.Now().Before(end); {
		time.Sleep(lastCall / 100)
	}
	limit, cancel := context.WithTimeout(context.WithoutCancel(ctx), times.Timeout)
	defer cancel()
	if err := server.Shutdown(limit); err != nil {
		return fmt.Errorf("cut off %d connections that were still busy after %s: %w", open.Load(), times.Timeout, err)
	}
	return nil
}

func serve(server *http.Server, on net.Listener) error {
	if server.TLSConfig != nil {
		return server.ServeTLS(on, "", "")
	}
	return server.Serve(on)
}

func hangUpAfter(ctx context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ctx.Err() != nil {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}
