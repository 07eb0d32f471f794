//go:build e2e

package cluster

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

// The API server keeps its connections open, and a request lost on one fails an apply.
func (w *world) testStoppingReplicaAnswersOpenConnections(t *testing.T) {
	replica := w.farrier.Start(t)
	replica.Withdraw()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(w.tlsSecret(t).Data["ca.crt"])
	conn, err := tls.Dial("tcp", replica.WebhookAddress, &tls.Config{RootCAs: roots, ServerName: cp.Name + "." + cp.Namespace + ".svc"})
	cp.Must(t, err)
	defer conn.Close()

	cp.Must(t, syscall.Kill(replica.PID(), syscall.SIGTERM))
	cp.Eventually(t, "the port to close", func() error {
		probe, err := net.Dial("tcp", replica.WebhookAddress)
		if err != nil {
			return nil //nolint:nilerr // a refusal is what is awaited
		}
		return errors.Join(errors.New("it is open"), probe.Close())
	})
	request, err := http.NewRequest(http.MethodPost, "https://farrier/releases", strings.NewReader(`{"request": {"object": {}}}`))
	cp.Must(t, err)
	cp.Must(t, request.Write(conn))
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	cp.Must(t, err)
	defer response.Body.Close()
	if exit := replica.Wait(); response.StatusCode != http.StatusOK || !response.Close || exit != 0 {
		t.Errorf("got %s with Close %v, and exit code %d", response.Status, response.Close, exit)
	}
}
