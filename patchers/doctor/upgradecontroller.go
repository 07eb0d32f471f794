package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/schemas"
)

const (
	// machineLabel is on the nodes that Rancher provisioned.
	machineLabel = "rke.cattle.io/machine"
	localCluster = "local"

	useDrainRule = "Have Cluster API skip it with farrier export drain-rule."
	provisioned  = "Rancher provisioned the cluster and needs it for upgrades. " + useDrainRule
)

// switchesOff says whether the program is started so as to switch system-upgrade-controller off.
func (p *program) switchesOff() bool {
	if p == nil {
		return false
	}
	off, _ := rancher().SwitchedOff(p.env[flags.Env], p.version)
	return off || p.settingOff()
}

func (e *examination) switchesControllerOff(string) bool {
	return e.rancher.server.switchesOff()
}

// upgradeController explains why system-upgrade-controller runs though it is
// switched off: in this cluster, and in those that its Rancher manages.
func (e *examination) upgradeController() []schemas.Finding {
	c := e.Cluster
	p := cmp.Or(c.rancher.server, c.rancher.agent)
	if !p.switchesOff() {
		return nil
	}
	var findings []schemas.Finding
	for _, w := range e.active() {
		if w.known != nil && w.known.Role == catalog.RoleUpgradeController {
			findings = append(findings, w.finding(schemas.CodeUpgradeControllerRunning,
				"%s still runs though %s switches it off: %s", w, p.from, c.whyHere(p)))
		}
	}
	byReason := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(c.rancher.clusters)) {
		if cluster := c.rancher.clusters[name]; name != localCluster && (cluster.agentWants || cluster.provisioned) {
			reason := c.rancher.whyDownstream(p, cluster)
			byReason[reason] = append(byReason[reason], cluster.title)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		findings = append(findings, schemas.CodeUpgradeControllerRunning.Finding(
			"Rancher still runs system-upgrade-controller on cluster %s though %s switches it off: %s",
			some(byReason[reason]), p.from, reason))
	}
	return findings
}

func (c *Cluster) whyHere(p *program) string {
	rules, state := rancher().UpgradeController, c.rancher
	// Once there is a setting, it alone decides for Rancher's own cluster.
	bySetting := p == state.server && rules.SettingVersions.Admits(p.version)
	flagReason := state.whyFlagIsOn(p)
	isMachine := func(n *corev1.Node) bool { return n.Labels[machineLabel] != "" }
	switch {
	case state.clusters[localCluster].provisioned ||
		slices.ContainsFunc(slices.Collect(maps.Values(c.nodes)), isMachine):
		return provisioned
	case bySetting && state.clusters[localCluster].versionManaged:
		return fmt.Sprintf("the annotation %[1]s=true on cluster local overrides the setting. "+
			"Run: kubectl annotate --overwrite clusters.%[2]s local %[1]s=system-default",
			versionAnnotation(), management)
	case bySetting && !rancher().UpgradeControllerOff(p.env, p.version):
		return fmt.Sprintf("Rancher %s ignores the flag for its own cluster. Set %s=false too, as farrier patch does.",
			p.version, rules.SettingEnv)
	case !bySetting && flagReason != "":
		return flagReason
	case !rules.UninstallVersions.Admits(p.version):
		return fmt.Sprintf("Rancher %s leaves an installed one in place. %s "+
			"Or run: helm uninstall --namespace cattle-system system-upgrade-controller", p.version, useDrainRule)
	default:
		return fmt.Sprintf("Rancher has not removed it. It waits for cattle-system to have no Plan "+
			"labelled rancher-managed=true, and for a helm-operation pod to get a node. "+
			"Look at those, and for the annotation %s=true on the cluster.", versionAnnotation())
	}
}

func (s rancherState) whyDownstream(p *program, cluster managedCluster) string {
	reason := s.whyFlagIsOn(p)
	switch {
	case cluster.provisioned:
		return provisioned
	case reason == "":
		return "its agent has not been redeployed since. See that the cluster is connected."
	case cluster.versionManaged:
		return fmt.Sprintf("its annotation %s=true overrides the setting, and %s", versionAnnotation(), reason)
	default:
		return reason
	}
}

// whyFlagIsOn is empty when the flag is off in effect.
func (s rancherState) whyFlagIsOn(p *program) string {
	flag := rancher().UpgradeController.Flag
	off, fault := rancher().SwitchedOff(p.env[flags.Env], p.version)
	switch {
	case !rancher().Accepts(flag, p.version):
		return fmt.Sprintf("Rancher %s has no switch for it. %s", p.version, useDrainRule)
	case s.override != nil && *s.override:
		return fmt.Sprintf("a Feature object overrides the flag. Run: kubectl delete features.%s %s", management, flag)
	case s.override != nil:
		return ""
	case fault != "":
		return fmt.Sprintf("Rancher discards all of CATTLE_FEATURES over %s. Correct it, as farrier patch says.", fault)
	case !off:
		return fmt.Sprintf("CATTLE_FEATURES lacks %s=false. Add it, as farrier patch does.", flag)
	default:
		return ""
	}
}
