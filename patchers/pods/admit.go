package pods

import (
	"errors"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/json"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/grant"
	"github.com/farrier-io/farrier/patchers/internal/placement"
)

// kind is a kind of object that admission edits.
type kind struct {
	name, group, resource string
	// template is the JSON pointer to its pod.
	template string
}

var kinds = []kind{
	{"Pod", "", "pods", ""},
	{"Job", "batch", "jobs", "/spec/template"},
	{"CronJob", "batch", "cronjobs", "/spec/jobTemplate/spec/template"},
}

// object is any of the kinds, and each template on the way to its pod.
type object struct {
	Metadata struct {
		GenerateName string            `json:"generateName"`
		Labels       map[string]string `json:"labels"`
	} `json:"metadata"`
	Spec *struct {
		corev1.PodSpec
		Template    *object `json:"template"`
		JobTemplate *object `json:"jobTemplate"`
	} `json:"spec"`
}

// Admit decides the edit of a pod, Job or CronJob that is being created. Any
// other request gets none.
func (p Policy) Admit(request *admissionv1.AdmissionRequest) (Edit, error) {
	i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == request.Kind.Kind && k.group == request.Kind.Group })
	if i < 0 || request.Operation != admissionv1.Create || request.UserInfo.Username == "" {
		return Edit{}, nil
	}
	k := kinds[i]
	pod, err := k.decodePod(request.Object.Raw)
	if err != nil {
		return Edit{}, fmt.Errorf("reading the %s: %w", k.name, err)
	}
	w, known := catalog.Recognise(catalog.Candidate{
		Kind: k.name, Namespace: request.Namespace, Requester: request.UserInfo.Username,
		GenerateName: pod.Metadata.GenerateName, Labels: pod.Metadata.Labels, ServiceAccount: pod.Spec.ServiceAccountName,
	})
	if !known || !w.Admissible() {
		return Edit{}, nil
	}
	patch := append(placement.Admit(grant.Grant(p), w, &pod.Spec.PodSpec), p.addDrainLabel(w, pod.Metadata.Labels)...)
	for i := range patch {
		patch[i].Path = k.template + patch[i].Path
	}
	return Edit{Workload: w.Name, Patch: patch}, nil
}

// decodePod returns the pod, or pod template, of an object of the kind.
func (k kind) decodePod(raw []byte) (*object, error) {
	o := &object{}
	if err := json.UnmarshalCaseSensitivePreserveInts(raw, o); err != nil {
		return nil, err
	}
	if k.name == "CronJob" && o.hasSpec() {
		o = o.Spec.JobTemplate
	}
	if k.name != "Pod" && o.hasSpec() {
		o = o.Spec.Template
	}
	if !o.hasSpec() {
		return nil, errors.New("it has no pod spec")
	}
	return o, nil
}

func (o *object) hasSpec() bool {
	return o != nil && o.Spec != nil
}
