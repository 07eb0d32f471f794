package catalog

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/Masterminds/semver/v3"
)

// Version is a release number. A pre-release counts as its release.
type Version struct {
	Major, Minor, Patch uint64
}

// ParseVersion reads an exact version such as v2.13.3, 2.14.0-rc1 or
// 106.0.0+up0.12.0, in which the product's own version follows "+up".
func ParseVersion(text string) (Version, bool) {
	// OCI tags spell + as _.
	text = strings.Replace(strings.TrimSpace(text), "_", "+", 1)
	parsed, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	if err != nil {
		return Version{}, false
	}
	if upstream, packaged := strings.CutPrefix(parsed.Metadata(), "up"); packaged {
		if version, ok := ParseVersion(upstream); ok {
			return version, true
		}
	}
	return Version{parsed.Major(), parsed.Minor(), parsed.Patch()}, true
}

func (v Version) String() string {
	decimal := func(n uint64) string { return strconv.FormatUint(n, 10) }
	return decimal(v.Major) + "." + decimal(v.Minor) + "." + decimal(v.Patch)
}

// Compare orders versions, oldest first.
func (v Version) Compare(other Version) int {
	return cmp.Or(
		cmp.Compare(v.Major, other.Major),
		cmp.Compare(v.Minor, other.Minor),
		cmp.Compare(v.Patch, other.Patch),
	)
}

// UnmarshalText reads an exact version.
func (v *Version) UnmarshalText(text []byte) error {
	parsed, ok := ParseVersion(string(text))
	if !ok {
		return fmt.Errorf("%q is not a version", text)
	}
	*v = parsed
	return nil
}

// Range is a set of versions, in Helm's syntax. The zero Range holds them all.
type Range struct {
	constraints *semver.Constraints
}

// UnmarshalText reads a range.
func (r *Range) UnmarshalText(text []byte) (err error) {
	r.constraints, err = semver.NewConstraint(string(text))
	return err
}

// Admits says whether the version is in the range.
func (r Range) Admits(v Version) bool {
	return r.constraints == nil || r.constraints.Check(v.semver())
}

// lastSemver spares making one anew for each of the many ranges that a release's version is held against.
var lastSemver atomic.Pointer[semver.Version]

func (v Version) semver() *semver.Version {
	last := lastSemver.Load()
	if last == nil || v != (Version{last.Major(), last.Minor(), last.Patch()}) {
		last = semver.New(v.Major, v.Minor, v.Patch, "", "")
		lastSemver.Store(last)
	}
	return last
}

func (r Range) String() string {
	if r.constraints == nil {
		return "*"
	}
	return r.constraints.String()
}
