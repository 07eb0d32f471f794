package schemas

// Drainer is the program that drains a node.
type Drainer string

// The drainers.
const (
	DrainerKubectl    Drainer = "kubectl"
	DrainerClusterAPI Drainer = "cluster-api"
)

// DrainVerdict says how a drain ends.
type DrainVerdict string

// The verdicts on a drain, from the best to the worst.
const (
	DrainFinishes DrainVerdict = "finishes"
	// DrainWaits is for a drain that finishes once some pods have run to completion.
	DrainWaits DrainVerdict = "waits"
	// DrainUnknown is for a drain that rests on something that was not read, or is not modelled.
	DrainUnknown DrainVerdict = "unknown"
	// DrainMayBlock is for a drain that rests on the order of evictions, or on the scheduler's choices.
	DrainMayBlock DrainVerdict = "may-block"
	DrainBlocks   DrainVerdict = "blocks"
)

// Fate is what a drain does with a pod.
type Fate string

// The fates.
const (
	FateEvicted  Fate = "evicted"
	FateSkipped  Fate = "skipped"
	FateAwaited  Fate = "awaited"
	FateMayBlock Fate = "may-block"
	FateBlocks   Fate = "blocks"
)

// DrainReport is the rehearsal of one node's drain.
type DrainReport struct {
	Node    string       `json:"node"`
	Drainer Drainer      `json:"drainer" jsonschema:"enum=kubectl,enum=cluster-api"`
	Verdict DrainVerdict `json:"verdict" jsonschema:"enum=finishes,enum=waits,enum=unknown,enum=may-block,enum=blocks"`
	Pods    []DrainedPod `json:"pods"`
}

// DrainedPod is one pod in a rehearsal.
type DrainedPod struct {
	Namespace string `json:"namespace"`
	// In a roll, a replacement keeps the name of the pod that it replaced.
	Name string `json:"name"`
	Fate Fate   `json:"fate" jsonschema:"enum=evicted,enum=skipped,enum=awaited,enum=may-block,enum=blocks"`
	// The node that its replacement is likely to get. Absent if none is made, or no node takes it.
	Replacement string `json:"replacement,omitempty"`
	// Why it is skipped or blocks, or has no replacement.
	Detail string `json:"detail,omitempty"`
}
