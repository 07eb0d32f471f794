package doctor

import (
	"fmt"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/schemas"
)

// rancherState is what decides whether Rancher runs system-upgrade-controller.
type rancherState struct {
	// server runs in Rancher's own cluster, and agent in a downstream one.
	server, agent *program
	// override is the value of a Feature object for the flag.
	override *bool
	clusters map[string]managedCluster
}

// program is how Rancher, or its agent, is started.
type program struct {
	from ref
	// version is the newest known one when the image's tag names none.
	version  catalog.Version
	features string
	// settingOff says that version management is off in the environment.
	settingOff bool
}

// managedCluster is a clusters.management.cattle.io object.
type managedCluster struct {
	// title is its name, with the one that Rancher shows if that differs.
	title       string
	provisioned bool
	// versionManaged says that its annotation overrides the setting.
	versionManaged bool
	// agentWants says that its agent is told to install the controller.
	agentWants bool
}

func rancher() *catalog.Product {
	return catalog.Find(catalog.Rancher)
}

func versionAnnotation() string {
	return "rancher.io/" + rancher().UpgradeController.Setting
}

// noteProgram prefers a Deployment's template to its pods.
func (s *rancherState) noteProgram(o *object, parsed map[string]any, container schemas.Path) {
	slot := map[catalog.Role]**program{catalog.RoleServer: &s.server, catalog.RoleClusterAgent: &s.agent}[o.known.Role]
	if slot == nil || *slot != nil && o.kind != "Deployment" {
		return
	}
	p := &program{from: o.ref, version: rancher().Newest()}
	image, _, _ := strings.Cut(text(parsed, container.Child("image")...), "@")
	if version, ok := catalog.ParseVersion(image[strings.LastIndex(image, ":")+1:]); ok {
		p.version = version
	}
	for _, variable := range items(parsed, container.Child("env")...) {
		switch text(variable, "name") {
		case flags.Env:
			p.features = text(variable, "value")
		case rancher().UpgradeController.SettingEnv:
			p.settingOff = text(variable, "value") == "false"
		}
	}
	*slot = p
}

func (c *Cluster) addFeature(h *header, parsed map[string]any) error {
	if h.Name != rancher().UpgradeController.Flag {
		return nil
	}
	// The later field wins.
	for _, path := range []schemas.Path{{"spec", "value"}, {"status", "lockedValue"}} {
		value, _ := path.In(parsed)
		if on, set := value.(bool); set {
			c.rancher.override = &on
		}
	}
	return nil
}

func (c *Cluster) addManagedCluster(h *header, parsed map[string]any) error {
	if c.rancher.clusters == nil {
		c.rancher.clusters = map[string]managedCluster{}
	}
	provider := text(parsed, "status", "provider")
	wants, _ := schemas.Path{"status", "agentFeatures", rancher().UpgradeController.Flag}.In(parsed)
	title := h.Name
	if shown := text(parsed, "spec", "displayName"); shown != "" && shown != h.Name {
		title = fmt.Sprintf("%s (%.63q)", h.Name, shown)
	}
	c.rancher.clusters[h.Name] = managedCluster{
		title: title,
		provisioned: text(parsed, "metadata", "annotations", "provisioning.cattle.io/administrated") == "true" ||
			text(parsed, "status", "driver") == "imported" && (provider == "rke2" || provider == "k3s"),
		versionManaged: text(parsed, "metadata", "annotations", versionAnnotation()) == "true",
		agentWants:     wants == true,
	}
	return nil
}
