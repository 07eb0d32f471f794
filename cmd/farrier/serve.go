package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/farrier-io/farrier/cmd/farrier/internal/keypair"
	"github.com/farrier-io/farrier/cmd/farrier/internal/output"
	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server"
	"github.com/farrier-io/farrier/server/cluster"
)

type serveCommand struct {
	listen          string
	profiles        []string
	tlsCert, tlsKey string
	drainDelay      time.Duration
	inCluster       clusterFlags
}

func newServe() *cobra.Command {
	c := &serveCommand{}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the service: previews over HTTP, and a page to try them in",
		Example: `  farrier serve --profiles profiles/
  curl --data-binary @release.yaml 'http://127.0.0.1:8080/v1/preview?profile=control-plane'`,
		Args: usage(cobra.NoArgs),
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&c.listen, "listen", "127.0.0.1:8080", "the `ADDRESS` of the HTTP routes")
	addProfilesFlag(cmd, &c.profiles)
	flags.StringVar(&c.tlsCert, "tls-cert", "",
		"serve the routes over HTTPS, with the certificate chain in this PEM `FILE`")
	flags.StringVar(&c.tlsKey, "tls-key", "", "the PEM `FILE` with that certificate's key")
	flags.DurationVar(&c.drainDelay, "drain-delay", 0,
		"after SIGTERM, fail /readyz for this long before closing the port")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	c.inCluster.add(cmd)
	return cmd
}

func (c *serveCommand) run(cmd *cobra.Command, _ []string) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	parts, ctx := errgroup.WithContext(ctx)
	config, err := c.config(ctx, cmd)
	if err != nil {
		return err
	}
	service, err := c.inCluster.service(config.Logger, config.Registry)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", c.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another --listen, as HOST:PORT", err)
	}
	if service != nil {
		config = withCluster(config, service)
		parts.Go(func() error { return service.Run(ctx) })
	} else {
		defer runtime.KeepAlive(heapFloor())
	}
	parts.Go(func() error { return server.Serve(ctx, listener.(*net.TCPListener), config) })
	return parts.Wait()
}

func (c *serveCommand) config(ctx context.Context, cmd *cobra.Command) (server.Config, error) {
	profiles, err := readProfiles(cmd, c.profiles...)
	if err != nil {
		return server.Config{}, err
	}
	config := server.Config{
		Profiles:   func() []*schemas.PatchProfile { return profiles },
		Registry:   prometheus.NewRegistry(),
		Logger:     newLogger(cmd.ErrOrStderr()),
		DrainDelay: c.drainDelay,
		Version:    version(),
	}
	config.Registry.MustRegister(collectors.NewGoCollector())
	config.Registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	if c.tlsCert != "" {
		config.TLS, err = keypair.Watch(ctx, c.tlsCert, c.tlsKey, config.Logger)
	}
	return config, err
}

// withCluster ties the routes to the cluster's profiles and readiness.
func withCluster(config server.Config, service *cluster.Service) server.Config {
	fromFiles := config.Profiles
	config.Profiles = func() []*schemas.PatchProfile { return slices.Concat(fromFiles(), service.Profiles()) }
	config.Ready = func() error {
		if !service.Ready() {
			return errors.New("the cluster's caches or the webhooks' certificate are not ready yet")
		}
		return nil
	}
	return config
}

// newLogger writes text for a person, and JSON for a collector.
func newLogger(w io.Writer) *slog.Logger {
	if output.NewPrinter(w).Terminal {
		return slog.New(slog.NewTextHandler(w, nil))
	}
	return slog.New(slog.NewJSONHandler(w, nil))
}
