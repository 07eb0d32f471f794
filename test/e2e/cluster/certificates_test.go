//go:build e2e

package cluster

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"maps"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rancher/dynamiclistener/factory"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

const serviceHost = "farrier.farrier-system.svc"

func TestCertificatesRenew(t *testing.T) {
	w := start(t)
	issued := w.tlsSecret(t)
	w.expectServed(t, issued.Data["tls.crt"])

	var requests atomic.Int64
	var traffic sync.WaitGroup
	var done atomic.Bool
	stop := func() { done.Store(true); traffic.Wait() }
	defer stop()
	traffic.Go(func() {
		for ; !done.Load(); requests.Add(1) {
			// The API server's open connection would hide a certificate that it does not trust.
			if err := errors.Join(w.probe(t), w.handshake(t)); err != nil {
				t.Errorf("request %d: %v", requests.Load(), err)
			}
		}
	})
	const day = 24 * time.Hour
	for _, step := range []struct {
		certificate, key string
		left             time.Duration
	}{{"tls.crt", "tls.key", day}, {"ca.crt", "ca.key", 700 * day}, {"tls.crt", "tls.key", day}} {
		secret := w.tlsSecret(t)
		served, aged := secret.Data["tls.crt"], age(t, secret.Data, step.certificate, step.key, step.left)
		secret.Data[step.certificate] = aged
		cp.Must(t, w.Client.Update(t.Context(), secret))
		cp.Eventually(t, step.certificate+" to be renewed", func() error {
			if secret = w.tlsSecret(t); bytes.Equal(secret.Data[step.certificate], aged) {
				return errors.New("it is the old one")
			}
			return nil
		})
		if step.certificate == "ca.crt" && !bytes.Equal(secret.Data["tls.crt"], served) {
			t.Error("the new authority signs before the API server has had time to trust it")
		}
		w.expectServed(t, secret.Data["tls.crt"])
		enough := requests.Load() + 25
		cp.Eventually(t, "more requests", func() error {
			if requests.Load() < enough {
				return errors.New("too few")
			}
			return nil
		})
	}
	stop()
	if first, last := parse(t, issued.Data["tls.crt"]), parse(t, w.tlsSecret(t).Data["tls.crt"]); bytes.Equal(first.AuthorityKeyId, last.AuthorityKeyId) {
		t.Error("the new authority does not sign")
	}

	t.Log("a caBundle that is lost comes back, and so does the Secret")
	cp.Must(t, w.Client.Patch(t.Context(), &registrationv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: cp.Name}},
		client.RawPatch("application/json-patch+json", []byte(`[{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"}]`))))
	cp.Eventually(t, "the webhook to be trusted", func() error { return errors.Join(w.handshake(t), w.probe(t)) })
	cp.Must(t, w.Client.Delete(t.Context(), issued))
	w.expectServed(t, w.tlsSecret(t).Data["tls.crt"])
	cp.Eventually(t, "the webhook to be trusted", func() error { return errors.Join(w.handshake(t), w.probe(t)) })
}

func TestProvidedCertificate(t *testing.T) {
	t.Parallel()
	w := install(t, "--set", "certificate.existingSecret=provided")
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: cp.Namespace, Name: "provided"}, Data: selfSigned(t)}
	cp.Must(t, w.Client.Create(t.Context(), secret))
	w.startReplicas(t)
	w.expectServed(t, secret.Data["tls.crt"])

	// This fails if the service has written to the Secret.
	maps.Copy(secret.Data, selfSigned(t))
	cp.Must(t, w.Client.Update(t.Context(), secret))
	w.expectServed(t, secret.Data["tls.crt"])
	cp.Eventually(t, "the webhook to be trusted", func() error { return errors.Join(w.handshake(t), w.probe(t)) })
}

func selfSigned(t *testing.T) map[string][]byte {
	certificate, key, err := cert.GenerateSelfSignedCertKey(serviceHost, nil, nil)
	cp.Must(t, err)
	return map[string][]byte{"tls.crt": certificate, "tls.key": key}
}

func (w *world) tlsSecret(t *testing.T) *corev1.Secret {
	var secret corev1.Secret
	cp.Eventually(t, "the certificate to be issued", func() error {
		err := w.Client.Get(t.Context(), client.ObjectKey{Namespace: cp.Namespace, Name: "farrier-tls"}, &secret)
		if err == nil && len(secret.Data) == 0 {
			err = errors.New("the Secret is empty")
		}
		return err
	})
	return &secret
}

// age signs a certificate again so that it has that long left.
func age(t *testing.T, data map[string][]byte, certificateKey, keyKey string, left time.Duration) []byte {
	authority, signer, err := factory.LoadCA(data["ca.crt"], data["ca.key"])
	cp.Must(t, err)
	old, key, err := factory.LoadCA(data[certificateKey], data[keyKey])
	cp.Must(t, err)
	old.NotAfter = time.Now().Add(left)
	der, err := x509.CreateCertificate(rand.Reader, old, authority, key.Public(), signer)
	cp.Must(t, err)
	aged, err := cert.EncodeCertificates(&x509.Certificate{Raw: der})
	cp.Must(t, err)
	return aged
}

func parse(t *testing.T, text []byte) *x509.Certificate {
	certificate, err := factory.ParseCertPEM(text)
	cp.Must(t, err)
	return certificate
}

// handshake connects to each replica as the API server would, from scratch.
func (w *world) handshake(t *testing.T) error {
	var configuration registrationv1.MutatingWebhookConfiguration
	if err := w.Client.Get(t.Context(), client.ObjectKey{Name: cp.Name}, &configuration); err != nil {
		return err
	}
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(configuration.Webhooks[0].ClientConfig.CABundle)
	return w.dial(pool)
}

// expectServed trusts that one certificate and no other.
func (w *world) expectServed(t *testing.T, certificate []byte) {
	t.Helper()
	pool := x509.NewCertPool()
	pool.AddCert(parse(t, certificate))
	cp.Eventually(t, "both replicas to serve the Secret's certificate", func() error { return w.dial(pool) })
}

func (w *world) dial(roots *x509.CertPool) error {
	for _, replica := range w.replicas {
		conn, err := tls.Dial("tcp", replica.WebhookAddress, &tls.Config{ServerName: serviceHost, RootCAs: roots})
		if err != nil {
			return err
		}
		conn.Close()
	}
	return nil
}
