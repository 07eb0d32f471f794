package keypair

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/util/cert"
)

func TestARenewedPairIsServedOnceItIsWhole(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	oldCert, oldKey, err := cert.GenerateSelfSignedCertKey("old.test", nil, nil)
	must(err)
	newCert, newKey, err := cert.GenerateSelfSignedCertKey("new.test", nil, nil)
	must(err)
	dir := t.TempDir()
	certFile, keyFile := filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key")
	must(os.WriteFile(certFile, oldCert, 0o600))
	must(os.WriteFile(keyFile, oldKey, 0o600))

	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		config, err := Watch(t.Context(), certFile, keyFile, slog.New(slog.NewTextHandler(&log, nil)))
		if err != nil {
			t.Fatal(err)
		}
		servedAfterWriting := func(file string, content []byte) string {
			if err := os.WriteFile(file, content, 0o600); err != nil {
				t.Fatal(err)
			}
			time.Sleep(reloadEvery)
			synctest.Wait()
			pair, _ := config.GetCertificate(nil)
			return pair.Leaf.DNSNames[0]
		}
		if name := servedAfterWriting(certFile, newCert); name != "old.test" || !strings.Contains(log.String(), "keeping the last") {
			t.Errorf("half-way, it serves %s and logs %q", name, &log)
		}
		if name := servedAfterWriting(keyFile, newKey); name != "new.test" {
			t.Errorf("it serves %s", name)
		}
	})
}
