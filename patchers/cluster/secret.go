package cluster

// The values Secret of a release that may go out has its supplement and an
// approval. That of any other has a notice in the supplement's place: YAML that
// cannot be read, and whose error quotes the reason. So Flux stops before Helm,
// and puts the reason in the release's Ready condition, which is Flux's to write.

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// ReleaseLabel makes a Secret Farrier's. An owner's UID would not survive a restore from backup.
const ReleaseLabel = schemas.Group + "/release"

const (
	noticeTag  = "!!null "
	holdPrefix = "Farrier holds this release: "
	waitPrefix = "Farrier waits: "
)

// ReleaseLabelValue is the value of ReleaseLabel for the release of that name.
func ReleaseLabelValue(release string) string {
	return shorten(release, validation.LabelValueMaxLength)
}

// OpenData is the data of the values Secret for a decision whose state is open.
func (in Input) OpenData(d Decision) (map[string][]byte, error) {
	supplement, err := encodeSupplement(d.Supplement)
	if err != nil {
		return nil, err
	}
	return map[string][]byte{d.Key: supplement, approvalKey: []byte(encode(in.approval(d, supplement)))}, nil
}

func encodeSupplement(values map[string]any) ([]byte, error) {
	if len(values) == 0 {
		return []byte("{}\n"), nil
	}
	text, err := yaml.Marshal(values)
	if err != nil {
		return nil, errors.New("the values cannot be written as YAML") // the cause may quote them
	}
	return text, nil
}

// ClosedData is what becomes of the values Secret's data in any other state. What
// has passed stays while the release only waits, so that Flux still corrects drift.
func (in Input) ClosedData(d Decision, live patchers.Object) map[string][]byte {
	key, data := awaitedKey(live), in.Stored
	passed := len(data[key]) > 0 && !bytes.HasPrefix(data[key], []byte(noticeTag))
	switch {
	case key == "":
		return nil
	case d.State == Waiting && passed && Gated(live):
		return data
	}
	// The commit that ends a hold can come in parts too.
	before := baselineIn(data)
	if before.Key != key {
		before = baseline{Key: key, References: in.referencesDigest()}
	}
	return map[string][]byte{
		key: fmt.Appendf(nil, "%s%+q\n", noticeTag, d.notice()), baselineKey: []byte(encode(before)),
	}
}

func (d Decision) notice() string {
	const maxReason = 600
	var faults []string
	for _, finding := range d.Report.Findings {
		// With no chart to go by, the finding that says why holds the release, whatever its severity.
		if finding.Severity == schemas.SeverityError || d.Report.Chart == "" && finding.Code.Unjudged() {
			faults = append(faults, Describe(finding))
		}
	}
	switch {
	case d.State != Held:
		return fmt.Sprintf("%s%.*s", waitPrefix, maxReason, d.Cause)
	case len(faults) == 0:
		return fmt.Sprintf("%s%.*s", holdPrefix, maxReason, d.Cause)
	case len(faults) == 1:
		return fmt.Sprintf("%s%.*s", holdPrefix, maxReason, faults[0])
	}
	return fmt.Sprintf("%s%.*s (and %d more, in its Events)", holdPrefix, maxReason, faults[0], len(faults)-1)
}

// Describe words a finding in one line.
func Describe(finding schemas.Finding) string {
	text := fmt.Sprintf("%s: %s", finding.Code, finding.Message)
	if finding.Path != "" {
		text = fmt.Sprintf("%s at %s: %s", finding.Code, finding.Path, finding.Message)
	}
	return strings.Join(strings.Fields(text), " ")
}
