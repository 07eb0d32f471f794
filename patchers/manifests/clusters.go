package manifests

// Rancher's and Fleet's Cluster objects: those with a pin, or all when asked.

import (
	"cmp"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/parallel"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

const clusterKind = "Cluster"

var clusterGroups = []string{catalog.ProvisioningGroup, catalog.ManagementGroup, catalog.FleetGroup}

// cluster is a Cluster as one build gives it, and what is to become of it.
type cluster struct {
	*build.Object
	// chosen says that it is planned. One that is not must come out of the run as it went in.
	chosen    bool
	installer installer.Cluster
	site      patchers.Site
	options   patchers.Options
	outcome   patchers.Outcome
	findings  []finding.Finding
	edited    bool
}

func planClusters(r *run) error {
	all, err := r.findClusters()
	if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(slices.Clone(all), func(c *cluster) bool { return !c.chosen })
	if err := r.repo.Tally().Add(limit.Releases, len(chosen)); err != nil {
		return err
	}
	underRancher := map[string]bool{}
	for _, c := range all {
		if installer.ClusterGroup(c.Value) != catalog.FleetGroup {
			underRancher[c.Name()] = true
		}
	}
	parallel.Each(len(chosen), func(i int) { r.planCluster(chosen[i], underRancher[chosen[i].Name()]) })
	if err := r.writeClusters(all); err != nil {
		return err
	}
	for _, c := range chosen {
		r.reports = append(r.reports, c.report())
	}
	return nil
}

func (r *run) findClusters() (clusters []*cluster, _ error) {
	wanted := func(f *inputs.File) bool {
		return f.Holds(clusterGroups...) && (r.Clusters || f.Holds(schemas.Group+"/"))
	}
	unwanted := func(f *inputs.File) bool { return !wanted(f) }
	files := slices.DeleteFunc(slices.Clone(r.repo.OfKind(clusterKind)), unwanted)
	if err := r.require(r.repo.Set, files, wanted); err != nil {
		return nil, err
	}
	isMarked := func(o *build.Object) bool { return installer.ClusterGroup(o.Value) != "" && r.chooses(o) }
	if !r.Clusters && !slices.ContainsFunc(r.repo.Find(clusterKind, schemas.Group+"/"), isMarked) {
		return nil, nil // with no need to make the other builds
	}
	for _, o := range r.repo.Find(clusterKind, clusterGroups...) {
		if installer.ClusterGroup(o.Value) != "" {
			clusters = append(clusters, &cluster{Object: o, chosen: r.chooses(o)})
		}
	}
	return clusters, nil
}

func (r *run) chooses(o *build.Object) bool {
	return r.Clusters || o.Text(atPin...) != "" || o.Text(atRecord...) != ""
}

func (r *run) planCluster(c *cluster, underRancher bool) {
	product := catalog.Find(catalog.Rancher)
	if installer.ClusterGroup(c.Value) == catalog.FleetGroup {
		product = catalog.Find(catalog.Fleet)
	}
	version, isLocal := r.versionFor(c.Object, product), c.Name() == catalog.LocalCluster
	c.installer = installer.Cluster{
		Object: c.Value, Version: version, Locate: locator(c.Object), Variables: c.Variables(),
		UnderRancher: underRancher || isLocal && len(r.releasesOf(catalog.Rancher)) > 0,
	}
	c.site, c.options = r.site(c.Object), r.options(c.Object)
	c.options.ChartVersion = ""

	// Beside a release, the nodes and the pod admission that were given are those of its cluster.
	foreign := r.Check != nil && !isLocal && len(r.reports) > 0
	hasPools := len(c.List("spec", "rkeConfig", "machinePools")) > 0
	if foreign {
		c.options.Check = &patchers.Check{Taints: r.Check.Taints}
		if len(r.Check.Nodes) > 0 && !hasPools {
			c.options.Check.Taints = nil
			c.findings = append(c.findings, finding.New(schemas.CodeUnchecked, c.installer.Locate(nil),
				"it has no machine pools, and the nodes given are taken to be those of the releases' cluster").
				Do("check it by itself, with its own nodes"))
		}
	}
	c.findings = append(c.findings, r.clusterGaps(c)...)
	c.outcome = patchers.Run(&c.installer, c.site, c.options)
}

// clusterGaps are errors of check, and of patch where there is no way to try the build's own patches.
func (r *run) clusterGaps(c *cluster) (findings []finding.Finding) {
	if c.Build == nil {
		return nil
	}
	patchesClusters := func(text []byte) bool { return inputs.Holds(text, clusterKind) }
	atRisk := c.Build.Failed() && !r.Remove && c.Build.Patches(patchesClusters)
	for _, gap := range c.Build.Gaps() {
		f := unchecked(c.Build, gap, placeIn(c.Object, gap.At))
		if r.Check == nil && !atRisk {
			f = f.As(schemas.SeverityWarning)
		}
		findings = append(findings, f)
	}
	return findings
}

func (r *run) releasesOf(chart string) []schemas.ReleaseReport {
	another := func(report schemas.ReleaseReport) bool { return report.Chart != chart }
	return slices.DeleteFunc(slices.Clone(r.reports), another)
}

// versionFor is the version that was asked for, or else that of the product's nearest releases, if they agree.
func (r *run) versionFor(o *build.Object, product *catalog.Product) string {
	if given, exact := catalog.ParseVersion(r.ChartVersion); exact && product.Numbers(given) {
		return r.ChartVersion
	}
	closeness := func(report schemas.ReleaseReport) int {
		if o.Build != nil && report.Build == o.BuildName() {
			return 1 << 16
		}
		return inputs.Closeness(o.BuildName(), report.Build)<<8 + inputs.Closeness(fileOf(o).Path, report.File)
	}
	best, version := -1, ""
	for _, report := range r.releasesOf(product.Name) {
		switch near := closeness(report); {
		case near > best:
			best, version = near, report.Version
		case near == best && report.Version != version:
			version = ""
		}
	}
	if product.Name == catalog.Fleet { // its Cluster's fields are the same in every version
		return cmp.Or(version, product.Newest().String())
	}
	return version
}

func (c *cluster) report() schemas.ReleaseReport {
	report := c.outcome.Report
	report.File, report.Build, report.Changed = fileOf(c.Object).Path, c.BuildName(), c.edited && report.Changed
	report.Findings = slices.DeleteFunc(slices.Clone(report.Findings), func(f schemas.Finding) bool {
		return f.Code == schemas.CodeAgentsRedeployed && !c.edited
	})
	report.Findings = append(report.Findings, c.outcome.Reporter.Report(c.findings...)...)
	if (state{Object: c.Object}).inDoubt() {
		for i, row := range report.Coverage {
			if row.Verdict != "" {
				report.Coverage[i].Verdict = schemas.VerdictUnknown
			}
		}
	}
	return report
}

// localCluster finds the Cluster of the object's own cluster.
func (r *run) localCluster(o *build.Object) *patchers.LocalCluster {
	isLocal := func(m inputs.Manifest) bool {
		return m.Is(catalog.ManagementGroup, clusterKind) && m.Name() == catalog.LocalCluster
	}
	local := build.Found{Objects: r.appliedWith(o, clusterKind, catalog.ManagementGroup, isLocal)}.Sole()
	if local == nil {
		return nil
	}
	return &patchers.LocalCluster{Spec: local.Filled().Map("spec"), Patched: r.chooses(local)}
}
