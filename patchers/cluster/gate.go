package cluster

// The gate is a last valuesFrom entry that is not optional. Its key is a digest
// of the release as admitted, so any change sends Flux to a key that does not
// exist until the controller has checked that very release.
//
// Git may declare the entry with no key. Flux can never resolve that, so a release
// that misses the webhook waits, even in a cluster that has nothing of Farrier's.

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

const (
	// The key's form is stored in releases. Its prefix is the form's version.
	keyPrefix = "v1-"
	// heldInfix precedes the code of a hold for which no values Secret can be
	// written. Flux shows the key, which then has to explain.
	heldInfix = ".held-for-"
	// movedSuffix makes a key that never exists. The controller has it taken off again.
	movedSuffix = ".moved"
)

var (
	keySyntax = regexp.MustCompile(`^v\d+-[0-9a-f]{32}(\.[a-z-]+)?$`)
	keyed     = []schemas.Path{
		atPin, {"spec", "chart"}, {"spec", "chartRef"}, atValues, atValuesFrom, {"spec", "postRenderers"},
	}
)

// ValuesSecretName names the Secret that holds the patched values that are not inline.
func ValuesSecretName(release string) string {
	const room = validation.DNS1123SubdomainMaxLength - len(schemas.ValuesSecretSuffix)
	return shorten(release, room) + schemas.ValuesSecretSuffix
}

func valuesSecretOf(release patchers.Object) string {
	return ValuesSecretName(atName.Text(release))
}

// keyOf takes a release with no gate.
func keyOf(release patchers.Object) string {
	fields := make([]any, len(keyed))
	for i, at := range keyed {
		// Taking the gate out cannot tell an empty list from none.
		value, _ := at.In(release)
		if !values.IsEmpty(value) {
			fields[i] = value
		}
	}
	return keyPrefix + digest(fields)
}

func withGate(release patchers.Object, key string) patchers.Object {
	gate := patchers.Object{"kind": "Secret", "name": valuesSecretOf(release), "valuesKey": key}
	return atValuesFrom.With(release, append(slices.Clone(atValuesFrom.List(release)), gate))
}

// Replacing is the release to admit in the place of the old one, which may be nil. The key leaves out the
// release's storage, and the revision webhook does not yet cover a new one, so a move must close the gate.
func (d Decision) Replacing(old patchers.Object) patchers.Object {
	was, wasReached := StorageOf(old)
	storage, reached := StorageOf(d.Release)
	if old == nil || !reached || wasReached && storage == was || d.obstacle != "" {
		return d.Release
	}
	return withGate(withoutGate(d.Release), d.Key+movedSuffix)
}

func withoutGate(release patchers.Object) patchers.Object {
	entries := atValuesFrom.List(release)
	theirs := slices.DeleteFunc(slices.Clone(entries), func(entry any) bool {
		key := schemas.Path{"valuesKey"}.Text(entry)
		return namesValuesSecret(release, entry) && (keySyntax.MatchString(key) || key == "" && OptedIn(release))
	})
	switch len(theirs) {
	case len(entries):
		return release
	case 0:
		return atValuesFrom.Without(release)
	}
	return atValuesFrom.With(release, theirs)
}

// awaitedKey is the key of the values Secret that Flux reads, if it reads any.
func awaitedKey(release patchers.Object) string {
	for _, entry := range slices.Backward(atValuesFrom.List(release)) {
		if namesValuesSecret(release, entry) {
			return schemas.ValuesReference{ValuesKey: schemas.Path{"valuesKey"}.Text(entry)}.Key()
		}
	}
	return ""
}

// Gated says whether Flux waits for the values Secret of the release as it stands.
func Gated(release patchers.Object) bool {
	bare, awaited := withoutGate(release), awaitedKey(release)
	key, _, _ := strings.Cut(awaited, heldInfix)
	regated := withGate(bare, awaited)
	return key == keyOf(bare) && digest(atValuesFrom.List(regated)) == digest(atValuesFrom.List(release))
}

// UsesValuesSecret says whether any valuesFrom entry refers to the values Secret.
func UsesValuesSecret(release patchers.Object) bool {
	return awaitedKey(release) != ""
}

func namesValuesSecret(release patchers.Object, entry any) bool {
	return schemas.Path{"kind"}.Text(entry) == "Secret" && schemas.Path{"name"}.Text(entry) == valuesSecretOf(release)
}
