package catalog

// PolicyAPI is a version of the API of MutatingAdmissionPolicies.
type PolicyAPI struct {
	Version string
	// From is the first Kubernetes that serves it.
	From Version
	// Gated says that the API server needs a feature gate and a runtime config.
	Gated bool
}

// PolicyAPIs lists the versions, newest first.
var PolicyAPIs = []PolicyAPI{
	{Version: "v1", From: Version{Major: 1, Minor: 36}},
	{Version: "v1beta1", From: Version{Major: 1, Minor: 34}, Gated: true},
	{Version: "v1alpha1", From: Version{Major: 1, Minor: 32}, Gated: true},
}

// SystemPriorityClasses are in every cluster.
var SystemPriorityClasses = []string{"system-cluster-critical", "system-node-critical"}
