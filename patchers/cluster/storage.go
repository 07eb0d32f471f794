package cluster

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// maxHelmName is the longest name that Helm gives a release.
const maxHelmName = 53

// Storage is where Helm records the revisions of a release: in the Secrets of
// that namespace that are labelled with that name.
type Storage struct {
	Namespace, Name string
}

// StorageOf follows helm-controller. It is false for a release whose revisions
// the revision webhook cannot judge.
func StorageOf(release patchers.Object) (Storage, bool) {
	name := atName.Text(release)
	target := schemas.Path{"spec", "targetNamespace"}.Text(release)
	if target != "" {
		name = target + "-" + name
	}
	storage := Storage{
		Namespace: cmp.Or(schemas.Path{"spec", "storageNamespace"}.Text(release), atNamespace.Text(release)),
		Name:      shorten(cmp.Or(schemas.Path{"spec", "releaseName"}.Text(release), name), maxHelmName),
	}
	// Helm can record nothing under other names, and Flux says so itself.
	valid := len(validation.IsDNS1123Label(storage.Namespace))+len(validation.IsValidLabelValue(storage.Name)) == 0
	return storage, valid && outOfReach(release) == ""
}

// outOfReach names the field, if any, that keeps a release from the revision webhook.
func outOfReach(release patchers.Object) string {
	kubeConfig, _ := schemas.Path{"spec", "kubeConfig"}.In(release)
	preserved, _ := schemas.Path{"spec", "upgrade", "preserveValues"}.In(release)
	switch {
	case kubeConfig != nil: // Helm records in the other cluster
		return "spec.kubeConfig"
	case preserved == true: // Helm mixes in the values of earlier revisions
		return "spec.upgrade.preserveValues"
	}
	return ""
}

// shorten fits a name to a length as helm-controller does, with a digest of the whole.
func shorten(name string, length int) string {
	const digestLength = len("-0123456789ab")
	if len(name) <= length {
		return name
	}
	// A name may have no hyphen after a dot.
	return fmt.Sprintf("%s-%.6x", strings.TrimRight(name[:length-digestLength], "."), sha256.Sum256([]byte(name)))
}
