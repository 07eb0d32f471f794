package cluster

// The gate is a last valuesFrom entry that is not optional. Its key is a digest
// of the release as admitted, so any change sends Flux to a key that does not
// exist until the controller has checked that very release.

import (
	"regexp"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// The key's form is stored in releases. Its prefix is the form's version.
const keyPrefix = "v1-"

var (
	keySyntax = regexp.MustCompile(`^v\d+-[0-9a-f]{32}$`)
	keyed     = []schemas.Path{
		atPin, {"spec", "chart"}, {"spec", "chartRef"}, {"spec", "values"}, atValuesFrom, {"spec", "postRenderers"},
	}
)

// ValuesSecretName names the Secret that holds a release's values Secret.
func ValuesSecretName(release string) string {
	return release + "-farrier"
}

func valuesSecretOf(release patchers.Object) string {
	return ValuesSecretName(schemas.Path{"metadata", "name"}.Text(release))
}

// keyOf takes a release with no gate.
func keyOf(release patchers.Object) string {
	fields := make([]any, len(keyed))
	for i, at := range keyed {
		// Taking the gate out cannot tell an empty list from none.
		if value, _ := at.In(release); !values.IsEmpty(value) {
			fields[i] = value
		}
	}
	return keyPrefix + digest(fields)
}

func withGate(release patchers.Object) (gated patchers.Object, key string) {
	key = keyOf(release)
	gate := patchers.Object{"kind": "Secret", "name": valuesSecretOf(release), "valuesKey": key}
	return with(release, atValuesFrom, append(slices.Clone(atValuesFrom.List(release)), gate)), key
}

func withoutGate(release patchers.Object) patchers.Object {
	entries := atValuesFrom.List(release)
	theirs := slices.DeleteFunc(slices.Clone(entries), func(entry any) bool {
		return namesValuesSecret(release, entry) && keySyntax.MatchString(schemas.Path{"valuesKey"}.Text(entry))
	})
	switch len(theirs) {
	case len(entries):
		return release
	case 0:
		return without(release, atValuesFrom)
	}
	return with(release, atValuesFrom, theirs)
}

// Gated says whether Flux waits for the values Secret of the release as it stands.
func Gated(release patchers.Object) bool {
	gated, _ := withGate(withoutGate(release))
	return digest(atValuesFrom.List(gated)) == digest(atValuesFrom.List(release))
}

// waitsFor says whether Flux waits for that key of the values Secret.
func waitsFor(release patchers.Object, key string) bool {
	return Gated(release) && keyOf(withoutGate(release)) == key
}

// UsesValuesSecret says whether any valuesFrom entry refers to the values Secret.
func UsesValuesSecret(release patchers.Object) bool {
	return slices.ContainsFunc(atValuesFrom.List(release), func(entry any) bool { return namesValuesSecret(release, entry) })
}

func namesValuesSecret(release patchers.Object, entry any) bool {
	return schemas.Path{"kind"}.Text(entry) == "Secret" && schemas.Path{"name"}.Text(entry) == valuesSecretOf(release)
}
