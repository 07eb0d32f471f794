package releases

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/wI2L/jsondiff"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server/internal/admission"
	"github.com/farrier-io/farrier/server/internal/store"
)

// admissionTimeout leaves time to answer without a chart that is slow to come.
const admissionTimeout = 5 * time.Second

// Marked says whether a release has opted in, or has edits to be taken out.
func Marked(object []byte) bool {
	var release struct {
		Metadata struct {
			Labels struct {
				Enabled string `json:"farrier.io/enabled"`
			} `json:"labels"`
			Annotations struct {
				Applied *string `json:"farrier.io/applied"`
			} `json:"annotations"`
		} `json:"metadata"`
	}
	_ = kjson.Unmarshal(object, &release) // what is no release has no marks
	return release.Metadata.Labels.Enabled == "true" || release.Metadata.Annotations.Applied != nil
}

// Admit is the release webhook. It never refuses over a finding: one commit
// often brings both a release and its fix, and a refusal would stop Flux from
// applying either. The gate holds the release instead.
func (d Decider) Admit(ctx context.Context, request *admissionv1.AdmissionRequest) (admission.Result, error) {
	var result admission.Result
	release, writer, err := read(request)
	if err != nil {
		return result, err
	}
	admitted := cluster.Strip(release, writer)
	if cluster.OptedIn(admitted) {
		ctx, cancel := context.WithTimeout(ctx, admissionTimeout)
		defer cancel()
		in, _, err := d.gather(ctx, admitted, store.Cached)
		if err != nil {
			return result, err
		}
		decision := cluster.Decide(in)
		admitted, result.Warnings = decision.Replacing(writer.Old), warnings(decision)
	}
	result.Patch, err = patchBetween(release, admitted)
	return result, err
}

func read(request *admissionv1.AdmissionRequest) (release patchers.Object, writer cluster.Request, err error) {
	if err := kjson.Unmarshal(request.Object.Raw, &release); err != nil {
		return nil, writer, fmt.Errorf("reading the release: %w", err)
	}
	if request.Operation != admissionv1.Update {
		return release, writer, nil
	}
	var options metav1.UpdateOptions
	if err := kjson.Unmarshal(request.Options.Raw, &options); err != nil {
		return nil, writer, fmt.Errorf("reading the request's options: %w", err)
	}
	if err := kjson.Unmarshal(request.OldObject.Raw, &writer.Old); err != nil {
		return nil, writer, fmt.Errorf("reading the old release: %w", err)
	}
	writer.FieldManager = options.FieldManager
	return release, writer, nil
}

func warnings(decision cluster.Decision) []string {
	var lines []string
	for _, finding := range decision.Report.Findings {
		if finding.Severity == schemas.SeverityError {
			lines = append(lines, "farrier holds this release: "+cluster.Describe(finding))
		}
	}
	return lines
}

func patchBetween(before, after patchers.Object) ([]byte, error) {
	patch, err := jsondiff.Compare(before, after, jsondiff.UnmarshalFunc(keepIntegers))
	if err != nil || len(patch) == 0 {
		return nil, err
	}
	return json.Marshal(patch)
}

func keepIntegers(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}
