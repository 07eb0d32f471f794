package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Product is one chart, across its versions.
type Product struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases"`
	// Cluster says that it is no chart, but a Cluster object of the product of that name.
	Cluster bool `json:"-"`
	// Namespace is where the chart is meant to be installed.
	Namespace string `json:"namespace"`
	// Lookalikes are names that suggest this chart and do not prove it.
	Lookalikes *regexp.Regexp `json:"lookalikes"`
	Homonym    *Homonym       `json:"homonym"`
	// LastPatches has the newest known patch of each minor, oldest first.
	LastPatches []Version `json:"lastPatches"`

	// ImageTags are the values that choose the binary, strongest first.
	ImageTags []ImageTag `json:"imageTags"`
	// Ignored maps keys that look right and do nothing to the key that is meant.
	Ignored map[string]string `json:"ignored"`
	// Values are those that place pods.
	Values []Value `json:"values"`
	// PriorityClass is the one that the chart makes, and gives its server by default.
	PriorityClass string `json:"priorityClass"`
	// NameOverride is the value that replaces the chart's name in its objects' names.
	NameOverride string `json:"nameOverride"`
	// ExtraObjects is the value through which users add objects of their own.
	ExtraObjects string `json:"extraObjects"`
	Env          *Env   `json:"env"`

	// Features has the versions that accept each feature flag.
	Features          map[string]Range   `json:"features"`
	Conflicts         []Conflict         `json:"conflicts"`
	UpgradeController *UpgradeController `json:"upgradeController"`
	// ControlPlaneSelectors find the nodes whose taints Rancher copies. The
	// first that selects any node counts.
	ControlPlaneSelectors []NodeSelector `json:"controlPlaneSelectors"`

	Rows   []Row   `json:"workloads"`
	Bundle *Bundle `json:"bundle"`

	// workloads caches Workloads by pair of known versions.
	workloads sync.Map
}

// Homonym is another vendor's chart of the same name.
type Homonym struct {
	Versions Range `json:"versions"`
	// Mark is a word in its source's address.
	Mark string `json:"mark"`
}

// ImageTag is a value that overrides the image's tag.
type ImageTag struct {
	Key      string `json:"key"`
	Versions Range  `json:"versions"`
}

// Env says how the main container's environment starts. The entries of EnvKey end it.
type Env struct {
	// Leading are the variables before that of the flags.
	Leading []string `json:"leading"`
	// ByValue lists the variables that each of these values adds.
	ByValue map[string][]string `json:"byValue"`
}

// UpgradeController says how system-upgrade-controller is switched off.
type UpgradeController struct {
	Flag       string `json:"flag"`
	Setting    string `json:"setting"`
	SettingEnv string `json:"settingEnv"`
	// SettingVersions need the setting as well as the flag.
	SettingVersions Range `json:"settingVersions"`
	// UninstallVersions remove an installed controller once it is off.
	UninstallVersions Range `json:"uninstallVersions"`
}

// ClearCommand resets the setting, which Rancher keeps after its variable has gone.
func (u *UpgradeController) ClearCommand() string {
	return "kubectl patch settings.management.cattle.io " + u.Setting + ` --type merge -p '{"value":""}'`
}

// NodeSelector is a label selector that some versions use.
type NodeSelector struct {
	Selector Selector `json:"selector"`
	Versions Range    `json:"versions"`
}

// Bundle is another product that this one installs.
type Bundle struct {
	Product string `json:"product"`
	// Under is the value that holds the bundled chart's values.
	Under             string `json:"under"`
	TaintCopyVersions Range  `json:"taintCopyVersions"`
	// Passes are values of the product that it gives the chart as they are, through
	// the keys of the same names in rancher-config.
	Passes []string `json:"passes"`
	// RemovedBy are the flags that, all false, keep the chart from being installed.
	RemovedBy []string `json:"removedBy"`
	// Switches names the flag from which Rancher sets each of these values.
	Switches map[string]string `json:"switches"`
	// Charts has the packaged version that each release installs.
	Charts map[string]string `json:"charts"`
}

// FullName is what the chart's objects are named after, in a release of that name.
func (p *Product) FullName(release, override string) string {
	name := cmp.Or(override, p.Name)
	if !strings.Contains(release, name) {
		release += "-" + name
	}
	return strings.TrimSuffix(release[:min(len(release), 63)], "-")
}

// Oldest is the first known version.
func (p *Product) Oldest() Version {
	return Version{Major: p.LastPatches[0].Major, Minor: p.LastPatches[0].Minor}
}

// Newest is the last known version.
func (p *Product) Newest() Version {
	return p.LastPatches[len(p.LastPatches)-1]
}

// Versions lists the known versions, oldest first.
func (p *Product) Versions() []Version {
	var versions []Version
	for _, last := range p.LastPatches {
		for patch := range last.Patch + 1 {
			versions = append(versions, Version{last.Major, last.Minor, patch})
		}
	}
	return versions
}

// Nearest is the known version whose rules apply to v: v itself, or for a newer
// one the last known before it. It is false for one older than the catalog.
func (p *Product) Nearest(v Version) (Version, bool) {
	for _, last := range slices.Backward(p.LastPatches) {
		if v.Compare(last) >= 0 {
			return last, true
		}
		if v.Major == last.Major && v.Minor == last.Minor {
			return v, true
		}
	}
	return Version{}, false
}

// NewestIn is the newest known version that a range admits, either by its own
// number or by the number under which Rancher packages it.
func (p *Product) NewestIn(r Range) (Version, bool) {
	for _, v := range slices.Backward(p.Versions()) {
		if r.Admits(v) {
			return v, true
		}
	}
	var newest Version
	if p.Bundle == nil {
		for _, packaged := range Find(Rancher).Bundle.Charts {
			number, _, _ := strings.Cut(packaged, "+")
			outer, _ := ParseVersion(number)
			if inner, _ := ParseVersion(packaged); r.Admits(outer) && inner.Compare(newest) > 0 {
				newest = inner
			}
		}
	}
	return newest, newest != Version{}
}

// Packaged says whether v is a number in Rancher's chart repository, such as
// 106.0.0, and not the product's own.
func (v Version) Packaged() bool {
	return v.Major >= 100
}

// Numbers says whether v could be one of the product's versions, known or not,
// and not another product's.
func (p *Product) Numbers(v Version) bool {
	if v.Packaged() {
		return p.Bundle == nil
	}
	return v.Major >= p.Oldest().Major && v.Major <= p.Newest().Major+1
}
