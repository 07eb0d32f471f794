package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/cobra"

	"github.com/farrier-io/farrier/server"
)

func newServe() *cobra.Command {
	var listen string
	var inCluster clusterFlags
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the service", Args: usage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			metrics := prometheus.NewRegistry()
			service, err := inCluster.service(slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil)), metrics)
			if err != nil {
				return err
			}
			listener, err := net.Listen("tcp", listen)
			if err != nil {
				return fmt.Errorf("%w; choose another --listen", err)
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "listening on", listener.Addr())
			routes := http.NewServeMux()
			routes.Handle("/", server.Handler())
			routes.Handle("/metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}))
			routes.HandleFunc("/readyz", func(w http.ResponseWriter, _ *http.Request) {
				if service != nil && !service.Ready() {
					w.WriteHeader(http.StatusServiceUnavailable)
				}
			})
			httpServer := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
			if service == nil {
				return httpServer.Serve(listener)
			}
			go func() { _ = httpServer.Serve(listener) }()
			ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return service.Run(ctx)
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8080", "the `ADDRESS` of the HTTP routes")
	inCluster.add(cmd)
	return cmd
}
