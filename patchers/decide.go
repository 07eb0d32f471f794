package patchers

import (
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/schemas"
)

// planner carries one decision through the rules.
type planner struct {
	Input
	release schemas.HelmRelease
	faults  []schemas.Fault
	report  schemas.ReleaseReport
	// rendered says that the release stands for a stream of manifests.
	rendered bool

	product *catalog.Product
	// chart and binary are the known versions whose rules apply. An image tag
	// can set them apart.
	chart, binary catalog.Version
	// newer says that the binary is newer than the catalog.
	newer     bool
	workloads []catalog.Workload

	profile schemas.ProfileSpec
	pin     schemas.Pin

	layers
	// earlier is the record that the release came with, and record the new one.
	earlier, record record
	// faulty are the top-level keys that failed validation.
	faulty map[string]bool
	// tolerations are the release's own, then the profile's.
	tolerations []toleration
	// patches are Farrier's post-render patches.
	patches []schemas.Patch
}

// Decide works out what a release should become.
func Decide(in Input) Plan {
	p := newPlanner(in)
	if in.Remove {
		return p.remove()
	}
	if !p.identify() {
		return Plan{Release: in.Release}
	}
	if !p.read() {
		return p.unchanged()
	}
	plan := p.decide()
	if in.Check != nil {
		p.check(plan)
		plan.Report = p.report
	}
	return plan
}

func newPlanner(in Input) *planner {
	p := &planner{Input: in, record: newRecord()}
	p.release, p.faults = schemas.DecodeRelease(in.Release)
	p.report = schemas.ReleaseReport{
		Namespace: p.release.Metadata.Namespace, Name: p.release.Metadata.Name,
		Values: map[string]any{}, PostRenderers: []schemas.PostRenderer{}, Coverage: []schemas.Coverage{}, Findings: []schemas.Finding{},
	}
	return p
}

// read gathers what the rules need. It is false when they cannot run.
func (p *planner) read() bool {
	return p.product != nil && p.notEncrypted() && p.chooseVersion() &&
		p.validateRelease() && p.oneWriter() && p.readRecord() && p.readLayers() &&
		p.followImageTag() && p.undo()
}

func (p *planner) decide() Plan {
	hasProfile := p.chooseProfile()
	p.validateValues()
	if hasProfile {
		p.setFeatures()
		p.setVersionManagement()
		p.setTolerations()
	}
	if !p.failed() {
		p.validateWithChart()
	}
	p.listCoverage()
	if p.failed() {
		return p.unchanged()
	}
	p.keepSteady()
	p.patchRendered()
	p.warnOfOverridingPatches()
	p.explainUpgradeController()
	p.explainAdmission()
	p.warnOfIgnoredValues()
	return p.finish()
}

func (p *planner) failed() bool {
	return schemas.HasError(p.report.Findings)
}
