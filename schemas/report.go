package schemas

import "slices"

// Report is the answer of the command line and of the service alike.
type Report struct {
	Releases []ReleaseReport `json:"releases"`
	// Findings that belong to no release.
	Findings []Finding `json:"findings"`
	// The drains that doctor rehearsed, in order.
	Drains []DrainReport `json:"drains,omitempty"`
}

// ReleaseReport describes one release.
type ReleaseReport struct {
	File string `json:"file"`
	// The overlay or Flux Kustomization that builds it. Empty for a file that is judged alone.
	Build     string `json:"build"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// rancher, fleet or fleet-agent. Empty when the chart cannot be placed.
	Chart string `json:"chart"`
	// For a Cluster object, its API group. The chart is then the product that deploys its agents.
	Cluster string `json:"cluster,omitempty"`
	// The chart version that the rules were chosen for.
	Version string `json:"version"`
	Profile Pin    `json:"profile"`
	// Whether patch changes any file for this release.
	Changed bool `json:"changed"`
	// The effective values, with passwords and all that a Secret sets redacted.
	Values        map[string]any `json:"values"`
	PostRenderers []PostRenderer `json:"postRenderers"`
	Coverage      []Coverage     `json:"coverage"`
	Findings      []Finding      `json:"findings"`
}

// Route is the way in which a placement field gets to a workload.
type Route string

// The routes.
const (
	RouteValues     Route = "values"
	RoutePostRender Route = "post-render"
	RouteAdmission  Route = "admission"
	// RouteCluster is through a field of Rancher's local Cluster.
	RouteCluster Route = "cluster"
	RouteNone    Route = "none"
)

// Verdict is what the scheduler would do with a workload's pod.
type Verdict string

// The verdicts.
const (
	VerdictSchedules Verdict = "schedules"
	VerdictPending   Verdict = "pending"
	VerdictReturns   Verdict = "returns-to-cordoned"
	// VerdictAbsent is for a workload that is switched off, or runs in another cluster.
	VerdictAbsent Verdict = "absent"
	// VerdictUnknown is for a workload whose fate rests on something that could not be read.
	VerdictUnknown Verdict = "unknown"
)

// Coverage says how one workload is reached.
type Coverage struct {
	Workload string `json:"workload"`
	// Absent says that it is switched off or runs in another cluster, even where there is no verdict.
	Absent bool  `json:"-"`
	Route  Route `json:"route" jsonschema:"enum=values,enum=post-render,enum=admission,enum=cluster,enum=none"`
	// The value that feeds the workload, or a remark on its route.
	Detail string `json:"detail,omitempty"`
	// The routes of the other placement fields that the profile sets, by name. The route above is that of tolerations.
	Fields map[string]FieldRoute `json:"fields,omitempty"`
	// Set by check, when it is given nodes or taints.
	Verdict Verdict `json:"verdict,omitempty" jsonschema:"enum=schedules,enum=pending,enum=returns-to-cordoned,enum=absent,enum=unknown"`
}

// FieldRoute says how one field of the profile gets to a workload.
type FieldRoute struct {
	Route Route `json:"route" jsonschema:"enum=values,enum=post-render,enum=admission,enum=cluster,enum=none"`
	// The value that carries it, on the values route.
	Value string `json:"value,omitempty"`
}

// Severity says how much a finding matters.
type Severity string

// The severities. Only an error fails a run.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityInfo    Severity = "info"
)

// Finding says where something is amiss, why, and what to do.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity" jsonschema:"enum=error,enum=warning,enum=info"`
	Message  string   `json:"message"`
	// Set when the finding is not in its release's file.
	File string `json:"file,omitempty"`
	// The field, as in spec.values.features.
	Path string `json:"path"`
	// Counted from 1; 0 when there is no line.
	Line int `json:"line"`
	// The workload that the finding is about, if it is about one.
	Workload string `json:"workload,omitempty"`
	// Whether the operator has allowed it, which makes it a warning that passes a strict run.
	Allowed bool `json:"allowed,omitempty"`

	// Cause and Remedy are the message's halves, so that a terminal can fold the workloads that share them.
	Cause  string `json:"-"`
	Remedy string `json:"-"`
	// Paste has lines for the profile.
	Paste string `json:"-"`
	// Step is that of the best remedy that has one.
	Step Step `json:"-"`
	// Answered marks a note that the profile has made needless. Only the JSON report keeps it.
	Answered bool `json:"-"`
}

// Step is a kind of remedy that a front end can spell out as the next thing to do.
type Step int

// The steps, in the order in which they are best taken.
const (
	// StepMend is any remedy that only the finding itself can describe.
	StepMend Step = iota
	StepWriteProfile
	StepEditProfile
	StepPatch
	StepRunAdmission
)

// HasError says whether any of the findings is an error.
func HasError(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == SeverityError })
}

// HasError says whether the report holds an error anywhere.
func (r Report) HasError() bool {
	failed := func(release ReleaseReport) bool { return HasError(release.Findings) }
	return HasError(r.Findings) || slices.ContainsFunc(r.Releases, failed)
}

// AllFindings lists the releases' findings, then the report's own.
func (r Report) AllFindings() []Finding {
	var all []Finding
	for _, release := range r.Releases {
		all = append(all, release.Findings...)
	}
	return append(all, r.Findings...)
}

// Fails says whether the run fails. A strict one fails on a warning that is not allowed, too.
func (r Report) Fails(strict bool) bool {
	return slices.ContainsFunc(r.AllFindings(), func(f Finding) bool {
		return f.Severity == SeverityError || strict && f.Severity == SeverityWarning && !f.Allowed
	})
}
