package certs

import (
	"crypto/tls"
	"crypto/x509"
	"slices"
	"time"

	"github.com/rancher/dynamiclistener/factory"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
)

// The Secret's keys, beside tls.crt and tls.key. The bundle's first
// certificate is the authority that signs.
const (
	bundleKey    = "ca.crt"
	authorityKey = "ca.key"
)

// An authority lasts ten years and a certificate one. A new authority is thus
// trusted well before it signs, and outlives all that it signs.
const (
	authorityMargin   = 2 * 365 * 24 * time.Hour
	certificateMargin = 90 * 24 * time.Hour
)

// renew returns a Secret's data with whatever is missing, broken or near its
// end replaced. It changes nothing else.
func renew(data map[string][]byte, host string, now time.Time) (map[string][]byte, error) {
	next := map[string][]byte{}
	for _, key := range []string{bundleKey, authorityKey, corev1.TLSCertKey, corev1.TLSPrivateKeyKey} {
		next[key] = data[key]
	}
	authority, err := tls.X509KeyPair(next[bundleKey], next[authorityKey])
	if err != nil || now.Add(authorityMargin).After(authority.Leaf.NotAfter) {
		if err := addAuthority(next, now); err != nil {
			return nil, err
		}
	}
	if serves(next, host, now.Add(certificateMargin)) {
		return next, nil
	}
	return next, sign(next, host)
}

// addAuthority keeps trusting the old ones, whose certificates are still in use.
func addAuthority(data map[string][]byte, now time.Time) error {
	authority, key, err := factory.GenCA()
	if err != nil {
		return err
	}
	old, _ := cert.ParseCertsPEM(data[bundleKey])
	old = slices.DeleteFunc(old, func(c *x509.Certificate) bool { return now.After(c.NotAfter) })
	data[authorityKey], data[bundleKey], err = factory.MarshalChain(key, slices.Insert(old, 0, authority)...)
	return err
}

func serves(data map[string][]byte, host string, at time.Time) bool {
	pair, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return false
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(data[bundleKey])
	_, err = pair.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: roots, CurrentTime: at})
	return err == nil
}

func sign(data map[string][]byte, host string) error {
	authority, signer, err := factory.LoadCA(data[bundleKey], data[authorityKey])
	if err != nil {
		return err
	}
	key, err := factory.NewPrivateKey()
	if err != nil {
		return err
	}
	certificate, err := factory.NewSignedCert(key, authority, signer, "farrier", nil, []string{host}, nil)
	if err != nil {
		return err
	}
	data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey], err = factory.Marshal(certificate, key)
	return err
}
