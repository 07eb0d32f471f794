package patchers

// Which version. The option wins, then the release's exact version, then the
// chart or artifact. Failing those, a range means the newest known version that
// it admits. An image tag decides what the binary decides.

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

var versionStart = regexp.MustCompile(`(\d+)(?:\.(\d+))?(?:\.(\d+))?`)

// firstVersion is the first number that a range mentions.
func firstVersion(text string) (catalog.Version, bool) {
	parts := versionStart.FindStringSubmatch(text)
	if parts == nil || schemas.HasVariable(text) {
		return catalog.Version{}, false
	}
	number := func(digits string) uint64 { n, _ := strconv.ParseUint(digits, 10, 32); return n }
	return catalog.Version{Major: number(parts[1]), Minor: number(parts[2]), Patch: number(parts[3])}, true
}

func (p *planner) chooseVersion() bool {
	if !p.chartFieldsValid() {
		return false
	}
	source := p.chartSource()
	version, found := p.exactVersion(source)
	if !found {
		if version, found = p.assumeVersion(source); !found {
			return false
		}
	}
	p.report.Version = version.String()
	if held, has := p.heldVersion(); has && held != version {
		p.find(source.at, schemas.CodeChartMismatch, "the chart at hand is %s and the release is %s; give the chart that Flux will install", held, version)
	}
	if !p.setBinary(version, source.at) {
		return false
	}
	p.chart = p.binary
	return true
}

func (p *planner) exactVersion(source chartSource) (catalog.Version, bool) {
	if version, given := catalog.ParseVersion(p.ChartVersion); given {
		// One run may hold both Rancher and Fleet.
		if p.product.Numbers(version) {
			version, known := p.unpack(version)
			if own, exact := catalog.ParseVersion(source.version); exact && known && !own.Packaged() && own != version {
				p.find(source.at, schemas.CodeChartMismatch, "the release is %s, and the rules of %s were asked for; give --chart-version only with the files that need it", own, version)
			}
			return version, known
		}
		p.find(source.at, schemas.CodeOptionIgnored, "the chart version given, %s, is not one of %s's, so the release's own counts", version, p.product.Name)
	}
	if version, exact := catalog.ParseVersion(source.version); exact && !version.Packaged() {
		return version, true
	}
	if version, has := p.heldVersion(); has {
		return version, true
	}
	if version, exact := catalog.ParseVersion(source.artifact); exact && version != (catalog.Version{}) {
		return p.unpack(version)
	}
	return catalog.Version{}, false
}

// unpack finds the product's own version behind a number such as 106.0.0.
func (p *planner) unpack(version catalog.Version) (catalog.Version, bool) {
	if !version.Packaged() {
		return version, true
	}
	var only catalog.Range
	_ = only.UnmarshalText([]byte(version.String()))
	return p.product.NewestIn(only)
}

// heldVersion is that of the chart at hand. Flux may have replaced its "+up"
// with a digest, and a chart from Git may have no real number.
func (p *planner) heldVersion() (catalog.Version, bool) {
	if p.Chart != nil {
		_, chartVersion, appVersion, _ := p.Chart.Identity()
		for _, candidate := range []string{chartVersion, appVersion} {
			if version, exact := catalog.ParseVersion(candidate); exact && !version.Packaged() && version != (catalog.Version{}) {
				return version, true
			}
		}
	}
	return catalog.Version{}, false
}

func (p *planner) assumeVersion(source chartSource) (version catalog.Version, found bool) {
	const remedy = "give an exact version, or --chart-version"
	stated, _ := withDefaults(source.version)
	var admitted catalog.Range
	switch version, found = catalog.ParseVersion(stated); {
	case source.unversioned && p.rendered:
		p.find(source.at, schemas.CodeVersionUnknown, "neither the labels nor the image's tag give the chart's version; give --chart-version")
		return version, false
	case source.unversioned:
		p.find(source.at, schemas.CodeVersionUnknown, "the chart comes from a path or a digest, which has no version; give --chart-version or --chart")
		return version, false
	case found:
		version, found = p.unpack(version)
	case admitted.UnmarshalText([]byte(cmp.Or(stated, "*"))) == nil:
		if version, found = p.product.NewestIn(admitted); !found {
			version, found = p.outsideCatalog(stated)
		}
	}
	if !found {
		p.find(source.at, schemas.CodeVersionUnknown, "the version %q says nothing of which %s it is; %s", source.version, p.product.Name, remedy)
		return version, false
	}
	p.find(source.at, schemas.CodeVersionAssumed, "the version %q is taken to mean %s, and the right fix differs by version; %s",
		cmp.Or(source.version, "*"), version, remedy)
	return version, true
}

// outsideCatalog stands in for a range that admits no known version.
func (p *planner) outsideCatalog(stated string) (catalog.Version, bool) {
	version, found := firstVersion(stated)
	switch {
	case strings.HasPrefix(stated, "<") && version == p.product.Oldest():
		version.Minor--
	case strings.HasPrefix(stated, ">") && version == p.product.Newest():
		version.Patch++
	}
	return version, found && !version.Packaged()
}

// setBinary picks the rules for a version. It is false for one older than the catalog.
func (p *planner) setBinary(version catalog.Version, at schemas.Path) bool {
	nearest, supported := p.product.Nearest(version)
	if !supported {
		p.find(at, schemas.CodeVersionUnsupported, "left as it is, and not validated: %s %s is older than %s, the first that Farrier knows; upgrade it first",
			p.product.Name, version, p.product.Oldest())
		return false
	}
	if p.binary, p.newer = nearest, nearest != version; p.newer {
		p.find(at, schemas.CodeVersionNewer, "%s %s is newer than Farrier knows, so the rules of %s apply and unknown feature names are kept; "+
			"prove the result with farrier check --chart", p.product.Name, version, nearest)
	}
	return true
}

func (p *planner) followImageTag() bool {
	for _, tag := range p.product.ImageTags {
		key := values.Key(tag.Key)
		value, _ := key.In(p.composed)
		stated, _ := value.(string)
		if stated == "" || !tag.Versions.Admits(p.chart) {
			continue
		}
		stated, _ = withDefaults(stated)
		if version, exact := catalog.ParseVersion(stated); exact && version.String() != p.report.Version && !p.setBinary(version, atValues.Child(key...)) {
			return false
		}
		break
	}
	p.workloads = p.product.Workloads(p.chart, p.binary)
	return true
}
