package catalog

import (
	"fmt"

	"github.com/farrier-io/farrier/patchers/internal/flags"
)

// Accepts says whether that version knows the feature flag.
func (p *Product) Accepts(feature string, v Version) bool {
	versions, known := p.Features[feature]
	return known && versions.Admits(v)
}

// SwitchedOff says whether a feature string means to switch the upgrade controller
// off, and for what fault, if any, that version discards the whole string.
func (p *Product) SwitchedOff(features string, v Version) (off bool, fault string) {
	list := flags.Parse(features)
	if list.String() != features {
		fault = "a space or a stray comma"
	}
	known, _ := p.Nearest(v)
	for _, flag := range list {
		on, valid := flag.Enabled()
		if flag.Name == p.UpgradeController.Flag {
			off = !on
		}
		// A newer version may know names that the catalog does not.
		if !flag.Variable() && (!valid || known == v && !p.Accepts(flag.Name, known)) {
			fault = fmt.Sprintf("the item %q", flags.List{flag})
		}
	}
	return off, fault
}
