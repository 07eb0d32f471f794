package service

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"strings"
	"testing"

	"k8s.io/client-go/util/cert"

	"github.com/farrier-io/farrier/test/internal/served"
)

// startTLS also returns what a client needs to trust the service.
func startTLS(t *testing.T) (*served.Service, *tls.Config) {
	t.Helper()
	chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(chain)
	s := served.Start(t, folder(t, "tls.crt", string(chain), "tls.key", string(key)), "--tls-cert", "tls.crt", "--tls-key", "tls.key")
	s.URL = "https://" + s.Address
	return s, &tls.Config{RootCAs: roots}
}

func TestTLS(t *testing.T) {
	s, trust := startTLS(t)
	preview := func(url string, config *tls.Config) (answer, error) {
		client := http.Client{Transport: &http.Transport{TLSClientConfig: config}}
		return readAnswer(client.Post(url+"/v1/preview", "", strings.NewReader(example(t, "rancher.yaml"))))
	}
	if got, err := preview(s.URL, trust); err != nil || !got.release(t).Changed {
		t.Errorf("got %v, %v", got, err)
	}
	if got, _ := preview("http://"+s.Address, nil); got.status == http.StatusOK {
		t.Error("plain HTTP is served")
	}
	old := &tls.Config{RootCAs: trust.RootCAs, MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS11}
	if _, err := preview(s.URL, old); err == nil || !strings.Contains(err.Error(), "protocol version") {
		t.Errorf("TLS 1.1 gives %v", err)
	}
}
