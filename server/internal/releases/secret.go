package releases

import (
	"context"
	"errors"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server/internal/store"
)

const (
	// releaseLabel makes a Secret Farrier's. An owner's UID would not survive a
	// restore from backup.
	releaseLabel = schemas.Group + "/release"
	// watchLabel makes helm-controller act on a change at once.
	watchLabel = "reconcile.fluxcd.io/watch"
)

var errForeign = errors.New("the Secret is someone else's")

// valuesSecret reads the release's Secret, and returns nil if there is none.
func (t *term) valuesSecret(ctx context.Context, release *unstructured.Unstructured) (*corev1.Secret, error) {
	secret, err := t.Client.CoreV1().Secrets(release.GetNamespace()).Get(ctx, cluster.ValuesSecretName(release.GetName()), metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	case secret.Labels[releaseLabel] != release.GetName():
		return nil, errForeign
	}
	return secret, nil
}

func (t *term) writeValuesSecret(ctx context.Context, release *unstructured.Unstructured, decision cluster.Decision) error {
	live, err := t.valuesSecret(ctx, release)
	if err != nil {
		return err
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: cluster.ValuesSecretName(release.GetName())}}
	if live != nil {
		secret = live.DeepCopy()
	}
	if err := fill(secret, release, decision); err != nil {
		return err
	}
	secrets := t.Client.CoreV1().Secrets(release.GetNamespace())
	if live == nil {
		_, err = secrets.Create(ctx, secret, metav1.CreateOptions{FieldManager: cluster.FieldManager})
	} else if !equality.Semantic.DeepEqual(live, secret) {
		_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{FieldManager: cluster.FieldManager})
	}
	return err
}

func fill(secret *corev1.Secret, release *unstructured.Unstructured, decision cluster.Decision) error {
	values := []byte("{}\n")
	if len(decision.Supplement) > 0 {
		var err error
		if values, err = yaml.Marshal(decision.Supplement); err != nil {
			return errors.New("the values cannot be written as YAML") // the cause may quote them
		}
	}
	secret.Data = map[string][]byte{decision.Key: values}
	metav1.SetMetaDataLabel(&secret.ObjectMeta, releaseLabel, release.GetName())
	metav1.SetMetaDataLabel(&secret.ObjectMeta, watchLabel, "Enabled")
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, cluster.RememberedAnnotation, strings.Join(decision.Remembered, ","))
	secret.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: store.ReleaseResource.GroupVersion().String(), Kind: store.ReleaseKind,
		Name: release.GetName(), UID: release.GetUID(), Controller: new(true),
	}}
	return nil
}

// withdrawValuesSecret takes out the keys that the decision does not keep. The Secret
// stays for what it remembers.
func (t *term) withdrawValuesSecret(ctx context.Context, release *unstructured.Unstructured, decision cluster.Decision) error {
	secret, err := t.valuesSecret(ctx, release)
	if secret == nil {
		return ignoreForeign(err)
	}
	had := len(secret.Data)
	maps.DeleteFunc(secret.Data, func(key string, _ []byte) bool { return !decision.Keeps(release.Object, key) })
	if len(secret.Data) == had {
		return nil
	}
	_, err = t.Client.CoreV1().Secrets(secret.Namespace).Update(ctx, secret, metav1.UpdateOptions{FieldManager: cluster.FieldManager})
	return err
}

// deleteValuesSecret returns the Secret if it deleted one.
func (t *term) deleteValuesSecret(ctx context.Context, release *unstructured.Unstructured) (*corev1.Secret, error) {
	// Most releases never had one, and cost no request.
	if !t.Store.HasValuesSecret(release.GetNamespace(), release.GetName()) {
		return nil, nil
	}
	secret, err := t.valuesSecret(ctx, release)
	if secret == nil {
		return nil, ignoreForeign(err)
	}
	return secret, t.Client.CoreV1().Secrets(secret.Namespace).Delete(ctx, secret.Name, *metav1.NewRVDeletionPrecondition(secret.ResourceVersion))
}

func ignoreForeign(err error) error {
	if errors.Is(err, errForeign) {
		return nil
	}
	return err
}
