package revisions

import (
	"context"
	"maps"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/farrier-io/farrier/patchers/cluster"
)

// capture keeps the Secret that Helm creates.
type capture struct {
	typedcorev1.SecretInterface
	secret *corev1.Secret
}

func (c *capture) Create(_ context.Context, secret *corev1.Secret, _ metav1.CreateOptions) (*corev1.Secret, error) {
	c.secret = secret
	return secret, nil
}

func packed(t *testing.T, values map[string]any, manifest string) []byte {
	var secrets capture
	err := driver.NewSecrets(&secrets).Create("a", &release.Release{
		Info: &release.Info{}, Chart: &chart.Chart{Metadata: &chart.Metadata{Version: "1.2.3"}}, Config: values, Manifest: manifest,
	})
	if err != nil {
		t.Fatal(err)
	}
	return secrets.secret.Data["release"]
}

func TestUnpack(t *testing.T) {
	got, err := unpack(packed(t, map[string]any{"a": "b"}, "kind: A"))
	if err != nil || got.ChartVersion != "1.2.3" || got.Values["a"] != "b" || got.Manifest != "kind: A" {
		t.Errorf("got %+v, %v", got, err)
	}
	for want, record := range map[string][]byte{
		"gzip":         []byte("bm90IGEgZ3ppcCBzdHJlYW0="),
		"over 12 MiB":  packed(t, nil, strings.Repeat("a", maxRecord)),
		"100000 items": packed(t, map[string]any{"a": make([]int, maxValues)}, ""),
	} {
		if _, err := unpack(record); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheConfigurationListsEachStorage(t *testing.T) {
	storages := map[cluster.Storage]bool{{Namespace: "a", Name: "x"}: true, {Namespace: "a", Name: "y"}: true, {Namespace: "b", Name: "z"}: true}
	webhooks := webhooksFor(storages, registrationv1.WebhookClientConfig{})
	if got := storagesIn(&registrationv1.ValidatingWebhookConfiguration{Webhooks: webhooks}); len(webhooks) != 2 || !maps.Equal(got, storages) {
		t.Errorf("%d webhooks list %v", len(webhooks), got)
	}
}
