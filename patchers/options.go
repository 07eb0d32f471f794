package patchers

import (
	"fmt"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
)

// Validate refuses a version or a taint that Decide could not read, and would pass over.
func (o Options) Validate() error {
	if _, exact := catalog.ParseVersion(o.ChartVersion); !exact && o.ChartVersion != "" {
		return fmt.Errorf("the chart version %.80q is not an exact one, such as 2.13.3 or 106.0.0+up0.12.0", o.ChartVersion)
	}
	if _, exact := o.flux(); !exact && o.FluxVersion != "" {
		return fmt.Errorf("the Flux version %.80q is not one such as 2.9 or 2.8.5", o.FluxVersion)
	}
	if o.Check != nil {
		_, err := o.Check.nodes()
		return err
	}
	return nil
}

// flux reads FluxVersion, in which a missing patch number is 0.
func (o Options) flux() (catalog.Version, bool) {
	if version, exact := catalog.ParseVersion(o.FluxVersion); exact {
		return version, true
	}
	return catalog.ParseVersion(o.FluxVersion + ".0")
}

// Charts names the charts that Farrier patches.
func Charts() []string {
	var names []string
	for _, product := range catalog.Products() {
		names = append(names, product.Name)
	}
	return names
}

// Supported describes each chart and its known versions, as in "fleet 0.10.0 to 0.16.1".
func Supported() []string {
	var spans []string
	for _, product := range catalog.Products() {
		spans = append(spans, fmt.Sprintf("%s %s to %s", product.Name, product.Oldest(), product.Newest()))
	}
	return spans
}
