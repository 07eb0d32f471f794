// Package leader runs work on one replica at a time.
package leader

import (
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// Duty is the leader's work. It runs until ctx ends with the term, and is
// called again for the next term. An error ends the service.
type Duty func(ctx context.Context) error

// Election is one replica's part in an election.
type Election struct {
	Client kubernetes.Interface
	// Namespace and Name are the Lease's.
	Namespace, Name string
	Log             *slog.Logger
	Metrics         prometheus.Registerer
}

// Run stands for election until ctx ends. A replica that loses the lease
// stands again and does not exit, since its webhooks are still needed.
func (e Election) Run(ctx context.Context, duties ...Duty) error {
	leading := promauto.With(e.Metrics).NewGauge(prometheus.GaugeOpts{Name: "farrier_leader", Help: "1 on the replica that leads."})
	host, _ := os.Hostname()
	group, ctx := errgroup.WithContext(ctx)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta:  metav1.ObjectMeta{Namespace: e.Namespace, Name: e.Name},
			Client:     e.Client.CoordinationV1(),
			LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + rand.Text()},
		},
		LeaseDuration: 15 * time.Second, RenewDeadline: 10 * time.Second, RetryPeriod: 2 * time.Second,
		ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) {
				e.Log.Info("leading")
				leading.Set(1)
				for _, duty := range duties {
					group.Go(func() error { return perform(term, duty) })
				}
			},
			OnStoppedLeading: func() { leading.Set(0) },
		},
	})
	if err != nil {
		return err
	}
	group.Go(func() error {
		for ctx.Err() == nil {
			elector.Run(ctx)
		}
		return nil
	})
	return group.Wait()
}

// perform passes over a failure that the end of the term caused.
func perform(term context.Context, duty Duty) error {
	if err := duty(term); term.Err() == nil {
		return err
	}
	return nil
}
