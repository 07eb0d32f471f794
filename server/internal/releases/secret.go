package releases

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/cache"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/server/internal/store"
)

// watchLabel makes helm-controller act on a change at once.
const watchLabel = "reconcile.fluxcd.io/watch"

func belongsTo(secret *corev1.Secret, release string) bool {
	return secret.Labels[cluster.ReleaseLabel] == cluster.ReleaseLabelValue(release)
}

// writeValuesSecret writes only what has changed. Only values that go out are remembered.
func (t *term) writeValuesSecret(ctx context.Context, p pass, data map[string][]byte, goesOut bool) error {
	name := p.release.GetName()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: cluster.ValuesSecretName(name)}}
	if p.secret != nil {
		secret = p.secret.DeepCopy()
	}
	secret.Data = data
	metav1.SetMetaDataLabel(&secret.ObjectMeta, cluster.ReleaseLabel, cluster.ReleaseLabelValue(name))
	metav1.SetMetaDataLabel(&secret.ObjectMeta, watchLabel, "Enabled")
	flags := p.in.FlagsOut
	if goesOut {
		flags = p.decision.FlagsOut
		remembered := strings.Join(p.decision.Remembered, ",")
		metav1.SetMetaDataAnnotation(&secret.ObjectMeta, cluster.RememberedAnnotation, remembered)
		metav1.SetMetaDataAnnotation(&secret.ObjectMeta, cluster.RenderersAnnotation, p.renderers().String())
	}
	if flags != "" {
		metav1.SetMetaDataAnnotation(&secret.ObjectMeta, cluster.FlagsAnnotation, flags)
	}
	secret.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: store.ReleaseResource.GroupVersion().String(), Kind: store.ReleaseKind,
		Name: name, UID: p.release.GetUID(), Controller: new(true),
	}}
	var err error
	secrets := t.Client.CoreV1().Secrets(p.release.GetNamespace())
	if p.secret == nil {
		_, err = secrets.Create(ctx, secret, metav1.CreateOptions{FieldManager: cluster.FieldManager})
	} else if !equality.Semantic.DeepEqual(p.secret, secret) {
		_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{FieldManager: cluster.FieldManager})
	}
	return err
}

// deleteValuesSecret returns the Secret if it deleted one.
func (t *term) deleteValuesSecret(ctx context.Context, release *unstructured.Unstructured) (*corev1.Secret, error) {
	name := cache.MetaObjectToName(release)
	// Most releases never had one, and cost no request.
	if !t.Store.HasValuesSecret(name) {
		return nil, nil
	}
	secret, err := t.Store.ValuesSecret(ctx, name, store.Live)
	if secret == nil || !belongsTo(secret, name.Name) {
		return nil, err
	}
	unchanged := metav1.NewRVDeletionPrecondition(secret.ResourceVersion)
	return secret, t.Client.CoreV1().Secrets(secret.Namespace).Delete(ctx, secret.Name, *unchanged)
}
