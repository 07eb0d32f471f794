package catalog

import "k8s.io/apimachinery/pkg/labels"

// Match recognises a workload in a cluster. Every field that is set must hold.
type Match struct {
	// Namespaces is empty for work that can be in any.
	Namespaces []string `json:"namespaces"`
	// ServiceAccount is a regular expression for the whole name.
	ServiceAccount string   `json:"serviceAccount"`
	Labels         Selector `json:"labels"`
	GenerateName   string   `json:"generateName"`
	// Requester names the workload whose service account must ask for it.
	Requester string `json:"requester"`
	// AsJob says that the Job is edited, not its pods: only it shows who asked.
	AsJob     bool   `json:"asJob"`
	OwnerKind string `json:"ownerKind"`
}

// Selector is a label selector. The zero Selector selects everything.
type Selector struct {
	labels.Requirements
}

// UnmarshalText reads kubectl's syntax.
func (s *Selector) UnmarshalText(text []byte) (err error) {
	s.Requirements, err = labels.ParseToRequirements(string(text))
	return err
}

// Matches says whether the selector selects those labels.
func (s Selector) Matches(set map[string]string) bool {
	for _, requirement := range s.Requirements {
		if !requirement.Matches(labels.Set(set)) {
			return false
		}
	}
	return true
}
