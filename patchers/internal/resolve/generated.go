package resolve

// Rancher keeps up to three Cluster objects for one cluster, and generates two of
// them from the third. An edit of one that it generates does not last.

import (
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/schemas"
)

// Generated reports a Cluster that Rancher does not treat as the source, and says whether it is planned all the same.
func Generated(r *release.Release, versions Versions, reporter finding.Reporter) (_ []finding.Finding, planned bool) {
	cluster := r.Cluster
	if cluster == nil {
		return nil, true
	}
	seeded := cluster.Imported && catalog.Clusters().SeedVersions.Admits(versions.Binary)
	switch {
	case seeded && cluster.Group == catalog.ProvisioningGroup:
		const problem = "Rancher reads an imported cluster's agent fields here only when it is created, " +
			"and then from its %s Cluster"
		f := finding.New(schemas.CodeClusterGenerated, r.Source.At, problem, catalog.ManagementGroup)
		f = f.Do("patch that one")
		f = f.Fix(finding.To(finding.Allow, string(f.Code)+" if the cluster is still to be created"))
		f.Consented = r.Marks.Record.Present
		return []finding.Finding{f}, reporter.Allows(f)
	case cluster.Source != "" && !seeded:
		f := finding.New(schemas.CodeClusterGenerated, r.Source.At,
			"left as it is, since Rancher generates it from the %s Cluster", cluster.Source)
		return []finding.Finding{f.Do("patch that one")}, false
	}
	return nil, true
}
