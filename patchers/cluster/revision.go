package cluster

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// RevisionWebhook ends the name of each webhook that judges Helm's revisions.
const RevisionWebhook = "revisions." + schemas.Group

// Revision is what Helm is about to install, as it records it.
type Revision struct {
	ChartVersion string
	Values       map[string]any
	Manifest     string
}

// Refusal says why Helm may not record the revision, and is empty if it may. It
// takes the release as stored, its chart's source and the data of its values Secret.
func Refusal(revision Revision, live, source patchers.Object, data map[string][]byte) string {
	approved := approvalIn(data)
	// The post-renderers are in neither chart nor values. The generation stands for them.
	generation, _ := atGeneration.In(live)
	attempted, _ := schemas.Path{"status", "lastAttemptedGeneration"}.In(live)
	switch {
	case !Gated(live) || approved.Key != awaitedKey(live) || attempted != generation:
		return unchecked(live, "this generation of the release")
	case approved.Artifact != atArtifact.Child("digest").Text(source),
		!approved.approvesVersion(revision.ChartVersion, source):
		return unchecked(live, fmt.Sprintf("chart %.64s", revision.ChartVersion))
	case approved.Values != valuesDigest(revision.Values):
		return unchecked(live, "these values")
	case revision.labelledWithDigest():
		return holdPrefix + Describe(schemas.CodeRenderFailed.Finding(
			"Flux has made the chart's version %.64s, and the chart puts it in a label, where + is not allowed; "+
				"give helm-controller the feature gate DisableChartDigestTracking, "+
				"or take the chart from a HelmRepository of type oci", revision.ChartVersion))
	}
	return ""
}

func unchecked(release patchers.Object, what string) string {
	return fmt.Sprintf("Farrier has yet to check %s for HelmRelease %s/%s; Flux goes on once it has",
		what, atNamespace.Text(release), atName.Text(release))
}

// labelledWithDigest finds what the API server would refuse halfway through the install.
func (r Revision) labelledWithDigest() bool {
	const maxObject = 64 << 10 // the first object that has the label will do
	_, metadata, found := strings.Cut(r.ChartVersion, "+")
	if !found {
		return false
	}
	for text := range strings.SplitSeq(r.Manifest, "\n---") {
		var object metav1.PartialObjectMetadata
		candidate := len(text) <= maxObject && strings.Contains(text, "+"+metadata)
		if !candidate || yaml.Unmarshal([]byte(text), &object) != nil {
			continue
		}
		for _, value := range object.Labels {
			if strings.Contains(value, "+"+metadata) {
				return true
			}
		}
	}
	return false
}
