// Package pods decides, with no I/O, how the pods that no chart value reaches
// are changed: when they are created, and afterwards if they were missed.
package pods

import (
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/grant"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
)

// Policy is all that the edits depend on, beside the object itself.
type Policy grant.Grant

// Edit is the change to one object.
type Edit struct {
	// Workload is the object's name in the catalog, and empty for a stranger.
	Workload string
	// Patch is empty when nothing needs to change.
	Patch []Operation
	// Missed lists the fields that a pod that exists lacks, and that only its replacement can get.
	Missed []string
}

// Operation is one step of a JSON patch.
type Operation = grant.Operation

var drainLabelPointer = "/metadata/labels/" + grant.EscapeKey(scheduling.DrainLabel)

// addDrainLabel leaves a value that someone else chose. The pod has labels,
// since fleet-agent is recognised by one.
func (p Policy) addDrainLabel(w catalog.Workload, labels map[string]string) []Operation {
	if _, set := labels[scheduling.DrainLabel]; set || w.Role != catalog.RoleFleetAgent || !p.Profile.Drain.SkipFleetAgent {
		return nil
	}
	return []Operation{{Op: "add", Path: drainLabelPointer, Value: scheduling.DrainSkip}}
}
