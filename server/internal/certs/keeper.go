// Package certs keeps the webhooks' certificate valid and trusted. Every
// replica does the same work on one Secret, and the first write wins.
package certs

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// Config says where the certificate is kept and used.
type Config struct {
	Client    kubernetes.Interface
	Namespace string
	// Name is that of the Service and of the webhook configuration.
	Name string
	// Provided names a Secret that someone else maintains. Without it, the
	// certificate is issued into NAME-tls.
	Provided string
	Log      *slog.Logger
	Metrics  prometheus.Registerer
}

// Keeper holds the certificate to serve.
type Keeper struct {
	config  Config
	secret  string
	current atomic.Pointer[tls.Certificate]
	expiry  prometheus.Gauge
}

// New makes a keeper, which has no certificate until it runs.
func New(config Config) *Keeper {
	return &Keeper{
		config: config,
		secret: cmp.Or(config.Provided, config.Name+"-tls"),
		expiry: promauto.With(config.Metrics).NewGauge(prometheus.GaugeOpts{
			Name: "farrier_webhook_certificate_expiry_timestamp_seconds",
			Help: "When the certificate that this replica serves expires.",
		}),
	}
}

// Ready says whether there is a certificate that the API server trusts.
func (k *Keeper) Ready() bool {
	return k.current.Load() != nil
}

// GetCertificate is for tls.Config.
func (k *Keeper) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if !k.Ready() {
		return nil, errors.New("no certificate yet")
	}
	return k.current.Load(), nil
}

// sync publishes the authority before it serves the certificate.
func (k *Keeper) sync(ctx context.Context) error {
	data, err := k.load(ctx)
	if err != nil {
		return fmt.Errorf("keeping Secret %s: %w", k.secret, err)
	}
	pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err == nil {
		err = pair.Leaf.VerifyHostname(k.host())
	}
	if err != nil {
		return fmt.Errorf("put a certificate for %s in tls.crt and tls.key of Secret %s: %w", k.host(), k.secret, err)
	}
	bundle := data[bundleKey]
	if len(bundle) == 0 {
		bundle = data[corev1.TLSCertKey]
	}
	if err := k.publish(ctx, bundle); err != nil {
		return fmt.Errorf("setting the caBundle of %s: %w", k.config.Name, err)
	}
	k.current.Store(&pair)
	k.expiry.Set(float64(pair.Leaf.NotAfter.Unix()))
	return nil
}

func (k *Keeper) host() string {
	return k.config.Name + "." + k.config.Namespace + ".svc"
}

func (k *Keeper) load(ctx context.Context) (map[string][]byte, error) {
	secrets := k.config.Client.CoreV1().Secrets(k.config.Namespace)
	secret, err := secrets.Get(ctx, k.secret, metav1.GetOptions{})
	if apierrors.IsNotFound(err) && k.config.Provided == "" {
		secret, err = secrets.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: k.secret}}, metav1.CreateOptions{})
	}
	if err != nil {
		return nil, err
	}
	if k.config.Provided != "" {
		return secret.Data, nil
	}
	data, err := renew(secret.Data, k.host(), time.Now())
	if err != nil || maps.EqualFunc(data, secret.Data, bytes.Equal) {
		return data, err
	}
	secret.Data = data
	if _, err := secrets.Update(ctx, secret, metav1.UpdateOptions{}); err != nil {
		return nil, err
	}
	k.config.Log.Info("issued the webhook certificate", "secret", k.secret)
	return data, nil
}

func (k *Keeper) publish(ctx context.Context, bundle []byte) error {
	configurations := k.config.Client.AdmissionregistrationV1().MutatingWebhookConfigurations()
	configuration, err := configurations.Get(ctx, k.config.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		// Deleting it is the emergency exit.
		return nil
	}
	if err != nil {
		return err
	}
	stale := false
	for i := range configuration.Webhooks {
		target := &configuration.Webhooks[i].ClientConfig
		stale = stale || !bytes.Equal(target.CABundle, bundle)
		target.CABundle = bundle
	}
	if stale {
		_, err = configurations.Update(ctx, configuration, metav1.UpdateOptions{})
	}
	return err
}
