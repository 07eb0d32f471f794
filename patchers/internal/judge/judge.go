// Package judge gives each workload a verdict from its final pod spec: it
// schedules, stays Pending, or returns to a cordoned node. Where that rests on
// something that is not known, the verdict is unknown.
package judge

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/grant"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// Input is what the verdicts on one release rest on.
type Input struct {
	*resolve.Target
	Values   *release.Values
	Manifest *render.Manifest
	Nodes    scheduling.GivenNodes
	// OutOfDate says that patch would change the release.
	OutOfDate bool
}

// scene is the input, with what all its pods share worked out.
type scene struct {
	Input
	profile schemas.ProfileSpec
	// own are the release's own tolerations.
	own       []corev1.Toleration
	admission grant.Grant
	// controlPlane are the nodes whose taints Rancher copies.
	controlPlane []*corev1.Node
}

// worstFirst ranks the verdicts, since the pods of one workload share a row.
var worstFirst = []schemas.Verdict{
	schemas.VerdictPending,
	schemas.VerdictUnknown,
	schemas.VerdictReturns,
	schemas.VerdictSchedules,
	schemas.VerdictAbsent,
}

// Verdicts returns the coverage with a verdict in each row, and a row for each pod that it lacked.
func Verdicts(in Input, coverage []schemas.Coverage) ([]schemas.Coverage, []finding.Finding) {
	s := newScene(in)
	rows := slices.Clone(coverage)
	for i := range rows {
		rows[i].Verdict = schemas.VerdictAbsent
	}
	pods := in.Manifest.Pods(in.Target, in.Values.Filled())
	findings := append(s.unproven(), s.misplaced(pods)...)
	var optional []string
	for _, pod := range pods {
		verdict, found := s.verdict(pod)
		name := pod.Workload.Name
		if pod.Workload.Optional && pod.Workload.Role != catalog.RoleUpgradeController {
			if len(found) > 0 && !slices.Contains(optional, name) {
				optional = append(optional, name)
			}
		} else {
			findings = append(findings, found...)
		}
		i := slices.IndexFunc(rows, func(row schemas.Coverage) bool { return row.Workload == name })
		if i < 0 {
			const detail = "not in the catalog"
			row := schemas.Coverage{Workload: name, Route: schemas.RouteNone, Detail: detail, Verdict: verdict}
			rows = append(rows, row)
		} else if slices.Index(worstFirst, verdict) < slices.Index(worstFirst, rows[i].Verdict) {
			rows[i].Verdict = verdict
		}
	}
	if len(optional) > 0 {
		findings = append(findings, finding.New(schemas.CodeMayNotSchedule, in.Release.At(),
			"%s may not schedule when used", finding.Sentence(optional)).Fix(s.optionalRemedies()...))
	}
	return rows, findings
}

func newScene(in Input) *scene {
	s := &scene{Input: in, own: placement.Own(in.Target, in.Values).Core()}
	if in.Profile != nil {
		s.profile = in.Profile.Spec
	}
	s.admission = grant.Grant{Profile: s.profile, Nodes: in.Nodes.Linux}
	if in.Admission != nil && in.Admission.Profile != nil {
		s.admission.Profile = in.Admission.Profile.Spec
	}
	if name := s.admission.Profile.PriorityClassName; name != "" { // without it, pods schedule all the same
		s.admission.PriorityClasses = []*schedulingv1.PriorityClass{{ObjectMeta: metav1.ObjectMeta{Name: name}}}
	}
	if s.admissionReadsRelease() {
		s.admission.Released = s.own
	}
	for _, selector := range in.Product.ControlPlaneSelectors {
		if len(s.controlPlane) == 0 && selector.Versions.Admits(in.Binary) {
			unselected := func(n *corev1.Node) bool { return !selector.Selector.Matches(n.Labels) }
			s.controlPlane = slices.DeleteFunc(slices.Clone(in.Nodes.Linux), unselected)
		}
	}
	return s
}

// admissionReadsRelease takes a release with no namespace to be in its chart's.
func (s *scene) admissionReadsRelease() bool {
	namespace := s.Release.Variables.String(s.Release.Namespace)
	if s.Release.Namespace == "" {
		namespace = s.Namespace()
	}
	return s.Admission != nil && s.Release.Routes.Observed && slices.Contains(s.Admission.Namespaces, namespace)
}

// unproven reports what puts the verdicts as a whole in doubt.
func (s *scene) unproven() []finding.Finding {
	var findings []finding.Finding
	if s.Manifest.Predicted && s.Version != s.Chart {
		findings = append(findings, finding.New(schemas.CodeUnchecked, s.Release.Source.At,
			"the verdicts are those of %s %s, and %s may have other pods", s.Product.Name, s.Chart, s.Version).
			Fix(finding.To(finding.GiveChart), finding.Do("upgrade Farrier")))
	}
	if name, disguised := s.disguised(); disguised {
		findings = append(findings, finding.New(schemas.CodeUnchecked, s.Release.At(),
			"the verdicts count on pod admission, which does not know %s by the name %s", s.Product.Name, name).
			Do("delete %s", s.Product.NameOverride))
	}
	if variables.Unknown(s.Release.HelmNamespace) {
		findings = append(findings, release.UnknownVariable("its namespace").
			Finding(schemas.CodeUnchecked, s.Release.At(), "the verdicts hold only in "+s.Product.Namespace+", and "))
	}
	return findings
}

// disguised finds a server whose ServiceAccount has a name that pod admission does not look for.
func (s *scene) disguised() (name string, disguised bool) {
	filled := s.Values.Filled()
	for _, w := range s.Workloads {
		if w.Role == catalog.RoleServer && s.Admits(w) {
			name = s.ObjectName(w, filled)
			return name, !w.Match.ServiceAccount.Matches(name)
		}
	}
	return "", false
}
