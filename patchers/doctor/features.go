package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/schemas"
)

// release is what a HelmRelease says of Rancher's flags, short of its Secrets.
type release struct {
	// isRancher says that it names Rancher's chart, and namespace is where it installs.
	isRancher bool
	namespace string
	features  flags.List
	pin       schemas.Pin
}

func (c *Cluster) addRelease(h *header, parsed map[string]any) error {
	r := &release{
		isRancher: catalog.Find(text(parsed, "spec", "chart", "spec", "chart")) == rancher(),
		namespace: cmp.Or(text(parsed, "spec", "targetNamespace"), h.Namespace),
		features:  flags.Parse(text(parsed, "spec", "values", "features")),
	}
	r.pin = readPin(parsed)
	for _, variable := range items(parsed, "spec", "values", "extraEnv") {
		if text(variable, "name") == flags.Env {
			r.features = flags.Parse(text(variable, "value"))
		}
	}
	if _, elsewhere := (schemas.Path{"spec", "kubeConfig"}).In(parsed); !elsewhere {
		put(&c.rancher.releases, ref{"HelmRelease", h.Namespace, h.Name}, r)
	}
	return c.clusterMode.noteRelease(h, parsed)
}

func (e *examination) fluxInstallsRancher(string) bool {
	return e.rancher.server != nil && e.rancher.server.release.name != ""
}

// features finds a running Rancher whose CATTLE_FEATURES is bad, or is not what its release gives it.
func (e *examination) features() []schemas.Finding {
	p := e.rancher.server
	if p == nil {
		return nil
	}
	finding, is := p.badFeatures()
	if !is && !p.featuresUnread {
		finding, is = e.lostFeatures(p)
	}
	if !is {
		return nil
	}
	finding.Workload = p.from.subject()
	return []schemas.Finding{finding}
}

func (p *program) badFeatures() (schemas.Finding, bool) {
	version := p.version
	if !p.versionKnown {
		version = catalog.Version{Patch: 1} // older than the catalog, so that only the syntax is judged
	}
	if _, fault := rancher().FlagsOff(p.env[flags.Env], version); fault != "" {
		return schemas.CodeFeaturesInvalid.Finding("%s ignores all of %s over %s, and runs with every default. "+
			"Correct it in the release, as farrier patch says.", p.from, flags.Env, fault), true
	}
	if p.featureEntries > 1 {
		return schemas.CodeFeaturesInvalid.Finding(
			"%s has %s twice, and heeds only the last. Keep one, as farrier patch does, and then upgrade twice: "+
				"Helm's first upgrade deletes both.", p.from, flags.Env), true
	}
	return schemas.Finding{}, false
}

const upgradeAgain = "Helm deletes both entries when an upgrade removes a duplicate, " +
	"and a second upgrade puts it back. With Flux, run flux reconcile helmrelease --force."

func (e *examination) lostFeatures(p *program) (schemas.Finding, bool) {
	name, wanted := e.wantedFeatures(p)
	lacking := lackingFlags(wanted, flags.Parse(p.env[flags.Env]))
	code, earlier := schemas.CodeFeaturesInvalid, e.rancher.earlier
	var f schemas.Finding
	switch {
	case len(lacking) > 0 && p.featureEntries == 0:
		return code.Finding("%s has lost %s, in which %s sets %s. %s",
			p.from, flags.Env, name, some(lacking), upgradeAgain), true
	case len(lacking) > 0:
		return code.Finding("%s of %s lacks %s, which %s sets. "+
			"See whether the release is held or has failed, or a value masks it.",
			flags.Env, p.from, some(lacking), name), true
	case p.featureEntries > 0:
		return f, false
	case earlier != nil && earlier.featureEntries > 1:
		return code.Finding("%s has lost %s, which %s had twice. %s",
			p.from, flags.Env, earlier.from, upgradeAgain), true
	case p.settingOff() && rancher().Accepts(rancher().UpgradeController.Flag, p.version):
		f = code.Finding("%s may have lost %s: it has version management off, which farrier patch sets with a flag. %s",
			p.from, flags.Env, upgradeAgain)
	case earlier != nil && earlier.env[flags.Env] != "" && name == (ref{}):
		f = code.Finding("%s may have lost %s, which %s had. If you did not remove it: %s",
			p.from, flags.Env, earlier.from, upgradeAgain)
	default:
		return f, false
	}
	f.Severity = schemas.SeverityWarning
	return f, true
}

// lackingFlags spells the wanted flags that are absent, or have the other value.
func lackingFlags(wanted map[string]bool, running flags.List) []string {
	var lacking []string
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		flag, _ := running.Find(name)
		if enabled, valid := flag.Enabled(); !valid || enabled != wanted[name] {
			lacking = append(lacking, fmt.Sprintf("%s=%t", name, wanted[name]))
		}
	}
	return lacking
}

// wantedFeatures names Rancher's release, and the flags that its own values and its profile set.
func (e *examination) wantedFeatures(p *program) (name ref, wanted map[string]bool) {
	name = p.release
	for _, other := range slices.SortedFunc(maps.Keys(e.rancher.releases), ref.compare) {
		if r := e.rancher.releases[other]; name.name == "" && r.isRancher && r.namespace == p.from.namespace {
			name = other
		}
	}
	r := e.rancher.releases[name]
	if r == nil {
		return ref{}, nil
	}
	wanted = map[string]bool{}
	for _, flag := range r.features {
		if enabled, valid := flag.Enabled(); valid {
			wanted[flag.Name] = enabled
		}
	}
	profile, matches := e.farrier.profile(r.pin)
	switch {
	case matches:
		maps.Copy(wanted, profile.Spec.Features)
		if profile.Spec.DisableSystemUpgradeController {
			wanted[rancher().UpgradeController.Flag] = false
		}
	case r.pin.Name != "":
		// The profile that was not read may have flipped any flag.
		for _, flag := range flags.Parse(p.env[flags.Env]) {
			delete(wanted, flag.Name)
		}
	}
	maps.DeleteFunc(wanted, func(flag string, _ bool) bool { return !rancher().Accepts(flag, p.version) })
	return name, wanted
}
