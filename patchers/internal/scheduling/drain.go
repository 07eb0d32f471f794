package scheduling

// Cluster API neither evicts nor waits for a pod that has this label and value.
const (
	DrainLabel = "cluster.x-k8s.io/drain"
	DrainSkip  = "skip"
)
