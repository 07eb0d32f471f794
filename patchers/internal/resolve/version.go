package resolve

// The option wins, then the release's exact version, then the chart or artifact.
// Failing those, a range means the newest known version that it admits. An image
// tag decides what the binary decides.

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// Versions are those of a release.
type Versions struct {
	// Version is the chart's, or zero if that is not known. Running is the image's.
	Version, Running catalog.Version
	// Chart and Binary are the known versions whose rules apply to each.
	Chart, Binary catalog.Version
}

// Supported says whether the catalog has rules for the versions.
func (v Versions) Supported() bool {
	return v.Chart != catalog.Version{} && v.Binary != catalog.Version{}
}

// Newer says whether the binary is newer than the catalog.
func (v Versions) Newer() bool {
	return v.Running != v.Binary
}

// ChooseVersion finds the chart's version.
func ChooseVersion(r *release.Release, identity Identity, o Options) (Versions, []finding.Finding) {
	version, findings := exactVersion(r, identity, o)
	if version == (catalog.Version{}) {
		var assumption finding.Finding
		version, assumption = assumeVersion(r, identity.Product)
		findings = append(findings, assumption.On(finding.OnChart))
	}
	if version == (catalog.Version{}) {
		return Versions{}, findings
	}
	if archived := identity.ArchiveVersion(); archived != (catalog.Version{}) && archived != version {
		f := finding.New(schemas.CodeChartMismatch, r.Source.At,
			"the chart given is %s and the release is %s", archived, version)
		findings = append(findings, f.Do("give the chart that will be installed"))
	}
	nearest, more := nearestKnown(identity.Product, version, r.Source.At)
	return Versions{Version: version, Running: version, Chart: nearest, Binary: nearest}, append(findings, more...)
}

// FollowImageTag has a tag in the values decide the binary's version.
func FollowImageTag(versions Versions, product *catalog.Product, v *release.Values) (Versions, []finding.Finding) {
	for _, tag := range product.ImageTags {
		stated, _ := v.GetFilled(tag.Key).(string)
		if stated == "" || !tag.Versions.Admits(versions.Chart) {
			continue
		}
		running, exact := catalog.ParseVersion(stated)
		if !exact || running == versions.Version {
			break
		}
		var findings []finding.Finding
		versions.Running = running
		versions.Binary, findings = nearestKnown(product, running, v.Locate(values.Key(tag.Key)))
		return versions, findings
	}
	return versions, nil
}

func exactVersion(r *release.Release, identity Identity, o Options) (catalog.Version, []finding.Finding) {
	product, at := identity.Product, r.Source.At
	own, exact := catalog.ParseVersion(certain(r, r.Source.Version))
	exact = exact && !own.Packaged()
	var findings []finding.Finding
	if given, isGiven := catalog.ParseVersion(o.ChartVersion); isGiven && product.Numbers(given) {
		given = unpack(product, given)
		if exact && given != own && given != (catalog.Version{}) {
			f := finding.New(schemas.CodeChartMismatch, at,
				"the release is %s, and the rules of %s were asked for", own, given)
			findings = append(findings, f.Do("ask for a version only with the files that need it"))
		}
		return given, findings
	} else if isGiven { // one run may hold both Rancher and Fleet
		findings = append(findings, finding.New(schemas.CodeOptionIgnored, at,
			"the chart version given, %s, is not one of %s's, so the release's own counts", given, product.Name))
	}
	if exact {
		return own, findings
	}
	fetched, _ := catalog.ParseVersion(r.Source.Fetched)
	return cmp.Or(identity.ArchiveVersion(), unpack(product, fetched)), findings
}

// certain is a field after substitution, or empty if that rests on a default which the cluster may override.
func certain(r *release.Release, typed string) string {
	return r.Variables.Certain().String(typed)
}

// unpack finds the product's own version behind a number such as 106.0.0, or gives zero.
func unpack(product *catalog.Product, version catalog.Version) catalog.Version {
	if !version.Packaged() {
		return version
	}
	var only catalog.Range
	_ = only.UnmarshalText([]byte(version.String())) // a version is a range
	version, _ = product.NewestIn(only)
	return version
}

// ArchiveVersion is that of the chart itself, or zero. Flux may have replaced its
// "+up" with a digest, and a chart from Git may have no real number.
func (i Identity) ArchiveVersion() catalog.Version {
	if i.Archive == nil {
		return catalog.Version{}
	}
	_, chartVersion, appVersion, _ := i.Archive.Identity()
	for _, candidate := range []string{chartVersion, appVersion} {
		version, _ := catalog.ParseVersion(candidate)
		if !version.Packaged() && version != (catalog.Version{}) {
			return version
		}
	}
	return catalog.Version{}
}

func assumeVersion(r *release.Release, product *catalog.Product) (catalog.Version, finding.Finding) {
	source := r.Source
	if source.Unversioned != "" {
		return catalog.Version{}, finding.New(schemas.CodeVersionUnknown, source.At, "%s", source.Unversioned).
			Fix(finding.To(finding.GiveChartVersion), finding.To(finding.GiveChart))
	}
	stated := r.Variables.String(cmp.Or(source.Version, "*"))
	version, exact := catalog.ParseVersion(stated)
	var admitted catalog.Range
	if exact {
		version = unpack(product, version)
	} else if stated != "" && admitted.UnmarshalText([]byte(stated)) == nil {
		newest, _ := product.NewestIn(admitted)
		version = cmp.Or(newest, outsideCatalog(product, stated))
	}
	const assumed = "the version %q is taken to mean %s, and the right fix differs by version"
	f := finding.New(schemas.CodeVersionAssumed, source.At, assumed, cmp.Or(source.Version, "*"), version)
	if version == (catalog.Version{}) {
		const unknown = "the version %q says nothing of which %s it is"
		f = finding.New(schemas.CodeVersionUnknown, source.At, unknown, source.Version, product.Name)
	}
	return version, f.Do("give an exact version").Fix(finding.To(finding.GiveChartVersion))
}

// outsideCatalog stands in for a range that admits no known version.
func outsideCatalog(product *catalog.Product, stated string) catalog.Version {
	version, _ := firstVersion(stated)
	switch {
	case version.Packaged():
		return catalog.Version{}
	case strings.HasPrefix(stated, "<") && version == product.Oldest():
		version.Minor--
	case strings.HasPrefix(stated, ">") && version == product.Newest():
		version.Patch++
	}
	return version
}

var versionStart = regexp.MustCompile(`(\d+)(?:\.(\d+))?(?:\.(\d+))?`)

// firstVersion is the first number that a range mentions.
func firstVersion(text string) (catalog.Version, bool) {
	parts := versionStart.FindStringSubmatch(text)
	if parts == nil {
		return catalog.Version{}, false
	}
	var numbers [3]uint64
	for i := range numbers {
		numbers[i], _ = strconv.ParseUint(parts[i+1], 10, 32) // an absent one is 0
	}
	return catalog.Version{Major: numbers[0], Minor: numbers[1], Patch: numbers[2]}, true
}

// nearestKnown picks the rules for a version. It gives zero for one older than the catalog.
func nearestKnown(
	product *catalog.Product, version catalog.Version, at finding.Place,
) (catalog.Version, []finding.Finding) {
	nearest, supported := product.Nearest(version)
	switch {
	case !supported:
		const problem = "left as it is, and not validated: %s %s is older than %s, the first that Farrier knows"
		f := finding.New(schemas.CodeVersionUnsupported, at, problem, product.Name, version, product.Oldest())
		return nearest, []finding.Finding{f.Do("upgrade it first")}
	case nearest != version:
		const problem = "%s %s is newer than Farrier knows, so the rules of %s apply"
		f := finding.New(schemas.CodeVersionNewer, at, problem, product.Name, version, nearest)
		return nearest, []finding.Finding{f.Do("upgrade Farrier")}
	}
	return nearest, nil
}
