package catalog

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
)

// Match recognises a workload in a cluster. Every field that is set must hold.
//
// Names and labels can be forged, so a match rests on one of two things: a
// namespace in which only administrators create pods, or the requester.
type Match struct {
	// Namespaces is empty for work that can be in any.
	Namespaces     []string `json:"namespaces"`
	ServiceAccount Pattern  `json:"serviceAccount"`
	// Labels are the pod's.
	Labels       Selector `json:"labels"`
	GenerateName string   `json:"generateName"`
	// Requesters name the workloads of which one must ask for the object.
	Requesters []string `json:"requesters"`
	// OwnerKind stands in for the requester on an object that already exists.
	OwnerKind string `json:"ownerKind"`
	// AsJob says that the Job or CronJob is edited, not its pods: only it shows
	// who asked.
	AsJob bool `json:"asJob"`
}

// Candidate is an object that may be one of the catalog's workloads.
type Candidate struct {
	// Kind is Job or CronJob for one of those, and Pod for a pod or its template.
	Kind           string
	Namespace      string
	GenerateName   string
	ServiceAccount string
	Labels         map[string]string
	// Requester is the user who creates it. It is empty once the object exists.
	Requester  string
	OwnerKinds []string
}

// Recognisable lists the workloads that have a match, once each, whatever the
// version: a pod does not say which release made it.
var Recognisable = sync.OnceValue(func() []Workload {
	var workloads []Workload
	for _, product := range Products() {
		for _, row := range product.Rows {
			sameName := func(w Workload) bool { return w.Name == row.Name }
			if row.Match != nil && !slices.ContainsFunc(workloads, sameName) {
				workloads = append(workloads, row.In(row.Revisions[len(row.Revisions)-1]))
			}
		}
	}
	return append(workloads, installers().HelmInstall.Workload)
})

// Recognise finds the workload that the candidate belongs to.
func Recognise(c Candidate) (Workload, bool) {
	for _, w := range Recognisable() {
		if w.MatchedKind() == c.Kind && w.Match.describes(c) && w.Match.trusts(c) {
			return w, true
		}
	}
	return Workload{}, false
}

// MatchedKind is the kind of object that the workload's match applies to.
func (w Workload) MatchedKind() string {
	if w.Match.AsJob {
		return w.Kind
	}
	return "Pod"
}

func (m *Match) describes(c Candidate) bool {
	return (len(m.Namespaces) == 0 || slices.Contains(m.Namespaces, c.Namespace)) &&
		(m.GenerateName == "" || m.GenerateName == c.GenerateName) &&
		m.Labels.Matches(c.Labels) && m.ServiceAccount.Matches(c.ServiceAccount)
}

func (m *Match) trusts(c Candidate) bool {
	if c.Requester == "" {
		return m.OwnerKind == "" || slices.Contains(c.OwnerKinds, m.OwnerKind)
	}
	isRequester := func(name string) bool { return User(name).Matches(c.Requester) }
	return len(m.Requesters) == 0 || slices.ContainsFunc(m.Requesters, isRequester)
}

// User matches the user name under which a workload's pods call the API server.
func User(workload string) Pattern {
	return users()[workload]
}

var users = sync.OnceValue(func() map[string]Pattern {
	patterns := map[string]Pattern{}
	for _, w := range Recognisable() {
		account := strings.Trim(w.Match.ServiceAccount.String(), "^$")
		namespaces := strings.Join(w.Match.Namespaces, "|")
		patterns[w.Name] = Pattern{regexp.MustCompile("^system:serviceaccount:(" + namespaces + "):" + account + "$")}
	}
	return patterns
})

// Pattern is a regular expression for a whole name. The zero Pattern matches any.
type Pattern struct {
	expression *regexp.Regexp
}

// UnmarshalText reads an expression, and anchors it.
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	p.expression, err = regexp.Compile("^(" + string(text) + ")$")
	return err
}

// Matches says whether the name fits.
func (p Pattern) Matches(name string) bool {
	return p.expression == nil || p.expression.MatchString(name)
}

// String is the anchored expression, and empty for the zero Pattern.
func (p Pattern) String() string {
	if p.expression == nil {
		return ""
	}
	return p.expression.String()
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
