package cluster

import (
	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/schemas"
)

// floating holds a release that can change under its key, where no
// revision webhook would stop Helm from acting on that change unchecked.
func floating(release patchers.Object) []finding.Finding {
	obstacle := outOfReach(release)
	var what, remedy string
	switch {
	case obstacle == "":
		return nil
	case !exactVersion(release):
		what, remedy = "the chart", "give an exact version from a HelmRepository in spec.chart"
	case len(atValuesFrom.List(release)) > 0:
		what, remedy = "a valuesFrom object", "move the values to spec.values"
	default:
		return nil
	}
	return []finding.Finding{finding.New(schemas.CodeVersionFloating, finding.Place{},
		"%s can change with no write to the release, and with %s Farrier cannot stop Helm until it has checked that",
		what, obstacle).
		As(schemas.SeverityError).Do("%s", remedy).Fix(finding.To(finding.Allow, string(schemas.CodeVersionFloating)))}
}

func exactVersion(release patchers.Object) bool {
	_, exact := catalog.ParseVersion(atChartSpec.Child("version").Text(release))
	return exact && atChartSpec.Child("sourceRef", "kind").Text(release) == "HelmRepository"
}
