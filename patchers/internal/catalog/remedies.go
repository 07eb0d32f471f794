package catalog

import (
	"cmp"
	_ "embed" // for remedies.yaml
	"sync"

	"sigs.k8s.io/yaml"
)

// Remedies are what works for a workload in a running cluster, where editing it
// would not last or would do harm. Each is empty if there is none.
type Remedies struct {
	// Tolerate gets a toleration to its pods.
	Tolerate string `json:"tolerate"`
	// Select says where their node selector is set.
	Select string `json:"select"`
	// Remake follows either of those, for a workload that must be made again to take a change.
	Remake string `json:"remake"`
	// Cordon takes from them the toleration of a cordon.
	Cordon string `json:"cordon"`
	// Orphan is for a Pending pod whose Job is gone.
	Orphan string `json:"orphan"`

	// InitContainer and AccountPrefix mark a pod whose Job is not at hand. They can be
	// forged, so they serve only to choose a remedy. The source's name follows the prefix.
	InitContainer string `json:"initContainer"`
	AccountPrefix string `json:"accountPrefix"`
}

//go:embed remedies.yaml
var remediesText []byte

var remedies = sync.OnceValue(func() (all struct {
	Admitted  Remedies            `json:"admitted"`
	Workloads map[string]Remedies `json:"workloads"`
}) {
	if err := yaml.UnmarshalStrict(remediesText, &all); err != nil {
		panic("catalog remedies: " + err.Error())
	}
	return all
})

// RemediesFor returns a workload's remedies. Those of pod admission fill the gaps, if it is admitted.
func RemediesFor(workload string, admitted bool) Remedies {
	own := remedies().Workloads[workload]
	if admitted {
		own.Tolerate = cmp.Or(own.Tolerate, remedies().Admitted.Tolerate)
		own.Select = cmp.Or(own.Select, remedies().Admitted.Select)
		own.Cordon = cmp.Or(own.Cordon, remedies().Admitted.Cordon)
	}
	return own
}

// Remedied holds the workloads that have remedies of their own, by name. Callers must not change it.
func Remedied() map[string]Remedies {
	return remedies().Workloads
}
