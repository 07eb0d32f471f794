//go:build e2e

package cluster

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rancher/dynamiclistener/factory"
	"k8s.io/client-go/util/cert"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

// memoryLimit is the chart's, in MiB.
const memoryLimit = 512

func review(object, old string) string {
	return fmt.Sprintf(`{"request":{"uid":"1","namespace":%q,"operation":"UPDATE","options":{},"object":%s,"oldObject":%s}}`, namespace, object, old)
}

// largest are reviews just inside the limits, in the shapes that decode to the most.
func largest(t *testing.T) map[string]string {
	const items, size = 49_900, 4<<20 - 4<<10
	withValues := func(values string) string {
		return strings.Replace(asJSON(object(t, release{name: "large", spec: []string{"values: X"}})), `"X"`, values, 1)
	}
	maps := `[` + strings.Repeat(`{"a":0},`, items/2-1) + `{}]`
	padding := `"` + strings.Repeat("a.", (size-len(maps))/2) + `"`
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	fmt.Fprintf(writer, `{"config":{"a":%s,"b":%s,"c":"%s"}}`, maps, maps, strings.Repeat("a", 11<<20))
	cp.Must(t, writer.Close())
	record := base64.StdEncoding.EncodeToString([]byte(base64.StdEncoding.EncodeToString(packed.Bytes())))
	return map[string]string{
		"releases with many items":  review(withValues(`{"a":`+maps+`,"b":`+padding+`}`), "{}"),
		"releases with a long list": review(withValues(`{"extraEnv":[`+strings.Repeat(`{"name":"A"},`, items/2-1)+`{"name":"B"}]}`), "{}"),
		"releases with YAML inside": review(withValues(`{"fleet":"a: [`+strings.Repeat("0,", items)+`0]"}`), "{}"),
		"pods with many containers": strings.Replace(review(`{"spec":{"containers":[`+strings.Repeat("{},", items/2)+`{}]}}`, padding),
			`"operation":"UPDATE"`, `"operation":"CREATE","resource":{"resource":"pods"},"kind":{"kind":"Pod"}`, 1),
		"revisions that unpack to much": review(`{"metadata":{"labels":{"owner":"helm","status":"pending-upgrade","name":"large"}},`+
			`"data":{"release":"`+record+`"}}`, "{}"),
	}
}

func (w *world) testLargestRequests(t *testing.T) {
	w.apply(t, release{name: "large"})
	w.expect(t, "large", "2.13.3")
	replica := w.farrier.Start(t)
	replica.Withdraw()
	caller := w.webhookClient(t)
	bodies := largest(t)
	for name, body := range bodies {
		path, _, _ := strings.Cut(name, " ")
		if status, err := post(caller, replica, path, body); status != http.StatusOK {
			t.Errorf("one of the %s gets %d, %v", name, status, err)
		}
	}
	bodies["releases past the limit"] = review(`{"metadata":{"labels":{"farrier.io/enabled":"true"}},"spec":{"values":{"a":[`+
		strings.Repeat(`{"a":0},`, 700_000)+`0]}}}`, "{}")
	var requests sync.WaitGroup
	for name, body := range bodies {
		path, _, _ := strings.Cut(name, " ")
		for range 20 {
			requests.Go(func() { _, _ = post(caller, replica, path, body) })
		}
	}
	requests.Wait()
	peak := peakMemory(t, replica)
	t.Logf("with 20 of each at once, the peak was %.0f MiB", peak)
	if peak >= memoryLimit {
		t.Errorf("that is over the chart's %d", memoryLimit)
	}
}

func (w *world) webhookClient(t *testing.T, own ...tls.Certificate) *http.Client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(w.tlsSecret(t).Data["ca.crt"])
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: serviceHost, Certificates: own}}
	t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport}
}

func post(caller *http.Client, replica *cp.Replica, path, body string) (status int, err error) {
	response, err := caller.Post("https://"+replica.WebhookAddress+"/"+path, "application/json", strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, err
}

// peakMemory is the most that the replica has had resident, in MiB. It needs Linux.
func peakMemory(tb testing.TB, replica *cp.Replica) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", replica.PID()))
	cp.Must(tb, err)
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kiB float64
	_, err = fmt.Sscan(line, &kiB)
	cp.Must(tb, err)
	return kiB / 1024
}

func (w *world) testClientCertificates(t *testing.T) {
	authority, authorityKey, err := factory.GenCA()
	cp.Must(t, err)
	encoded, err := cert.EncodeCertificates(authority)
	cp.Must(t, err)
	file := filepath.Join(t.TempDir(), "ca.crt")
	cp.Must(t, os.WriteFile(file, encoded, 0o600))
	replica := w.farrier.Start(t, "--webhook-client-ca="+file, "--webhook-client-names=apiserver")
	replica.Withdraw()

	stranger, strangerKey, err := factory.GenCA()
	cp.Must(t, err)
	key, err := factory.NewPrivateKey()
	cp.Must(t, err)
	own := func(certificate *x509.Certificate, err error) []tls.Certificate {
		cp.Must(t, err)
		return []tls.Certificate{{Certificate: [][]byte{certificate.Raw}, PrivateKey: key}}
	}
	for caller, certificates := range map[string][]tls.Certificate{
		"the API server":    own(factory.NewSignedClientCert(key, authority, authorityKey, "apiserver")),
		"another name":      own(factory.NewSignedClientCert(key, authority, authorityKey, "kubelet")),
		"another authority": own(factory.NewSignedClientCert(key, stranger, strangerKey, "apiserver")),
		"no certificate":    nil,
	} {
		status, err := post(w.webhookClient(t, certificates...), replica, "releases", review("{}", "{}"))
		if answered := status == http.StatusOK; answered != (caller == "the API server") {
			t.Errorf("%s gets %d, %v", caller, status, err)
		}
	}
}
