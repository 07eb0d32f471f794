// Package podadmission gathers the policy for pods that no chart value reaches,
// and carries it out: in a webhook, and afterwards for the pods that it missed.
package podadmission

import (
	"context"
	"encoding/json"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/farrier-io/farrier/patchers/pods"
	"github.com/farrier-io/farrier/server/internal/admission"
)

// Webhook edits pods, Jobs and CronJobs under the policy of the moment.
func Webhook(policy func() pods.Policy) admission.Mutator {
	return func(_ context.Context, request *admissionv1.AdmissionRequest) (admission.Result, error) {
		edit, err := policy().Admit(request)
		if err != nil || len(edit.Patch) == 0 {
			return admission.Result{}, err
		}
		patch, err := json.Marshal(edit.Patch)
		return admission.Result{Patch: patch}, err
	}
}
