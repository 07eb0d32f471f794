package cluster

// A key covers only what the release itself says. A chart or a valuesFrom object
// can move under it, and Flux may see that first. But Helm records a revision,
// with its chart and values, before it runs a hook or applies anything. So the
// controller writes down what it has checked, and a webhook lets Helm record that alone.

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// These are data keys, not annotations, as a digest of a short password can be guessed.
const (
	approvalKey = "approval"
	// baselineKey stands in while there is no approval.
	baselineKey = "baseline"
)

var atArtifact = schemas.Path{"status", "artifact"}

// approval is what the controller has checked together.
type approval struct {
	Key string `json:"key"`
	// Artifact is the digest of the chart's archive, and Version is from its Chart.yaml.
	Artifact string `json:"artifact"`
	Version  string `json:"version"`
	// Values is the digest of all that Flux composes, and References of the valuesFrom data alone.
	Values     string `json:"values"`
	References string `json:"references"`
}

// approvalIn reads the data of a values Secret. The zero value approves nothing.
func approvalIn(data map[string][]byte) (a approval) {
	_ = json.Unmarshal(data[approvalKey], &a)
	return a
}

// baseline is the valuesFrom data that went with a key when it was last approved, or else first seen.
type baseline struct {
	Key        string `json:"key"`
	References string `json:"references"`
}

func baselineIn(data map[string][]byte) (b baseline) {
	if json.Unmarshal(data[approvalKey], &b) != nil {
		_ = json.Unmarshal(data[baselineKey], &b)
	}
	return b
}

func (in Input) approval(d Decision, supplement []byte) approval {
	// Without the chart, its source's revision is the version, or a tag that Flux holds to be it.
	tag, _, _ := strings.Cut(atArtifact.Child("revision").Text(in.Source), "@")
	a := approval{
		Key: d.Key, Artifact: atArtifact.Child("digest").Text(in.Source),
		Version: strings.ReplaceAll(tag, "_", "+"), References: in.referencesDigest(),
	}
	if in.Chart != nil {
		_, a.Version, _, _ = in.Chart.Identity()
	}
	// What Flux cannot compose, it reports itself.
	composed, err := compose(d.Release, in.References, supplement)
	if err == nil {
		a.Values = valuesDigest(composed)
	}
	return a
}

func (in Input) referencesDigest() string {
	data := make([][]byte, len(in.References))
	for i, reference := range in.References {
		data[i] = reference.Data
	}
	return digest(data)
}

// valuesDigest is the same however a parser has typed the numbers.
func valuesDigest(tree map[string]any) string {
	plain := map[string]any{}
	if len(tree) > 0 {
		_ = json.Unmarshal([]byte(encode(tree)), &plain)
	}
	return digest(plain)
}

// approvesVersion allows for the digest that Flux puts in the version of a chart from an OCI registry.
func (a approval) approvesVersion(recorded string, source patchers.Object) bool {
	want, wantErr := semver.NewVersion(a.Version)
	got, gotErr := semver.NewVersion(recorded)
	if cmp.Or(wantErr, gotErr) != nil || !want.Equal(got) {
		return recorded == a.Version
	}
	revision := atArtifact.Child("revision").Text(source)
	return got.Metadata() == want.Metadata() || got.Metadata() != "" && strings.Contains(revision, ":"+got.Metadata())
}
