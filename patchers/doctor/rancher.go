package doctor

import (
	"fmt"
	"strings"
	"time"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/schemas"
)

// rancherState is what the cluster shows of how Rancher is configured.
type rancherState struct {
	// server runs in Rancher's own cluster, and agent in a downstream one.
	server, agent *program
	// earlier is the server's newest ReplicaSet that has no pods any more.
	earlier  *program
	releases map[ref]*release
	// override is the value of a Feature object for the flag.
	override *bool
	clusters map[string]managedCluster
}

// program is how Rancher, or its agent, is started.
type program struct {
	from    ref
	created time.Time
	// release is the HelmRelease that Flux installed it for, if any.
	release ref
	// version is the newest known one when the image's tag names none.
	version      catalog.Version
	versionKnown bool
	// features is the last of so many entries. It is unread if it comes from another object.
	features       string
	featureEntries int
	featuresUnread bool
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
func (s *rancherState) noteProgram(o *object, h *header, container any) {
	if o.known == nil {
		return
	}
	slot := map[catalog.Role]**program{catalog.RoleServer: &s.server, catalog.RoleClusterAgent: &s.agent}[o.known.Role]
	switch {
	case slot == nil:
	case !o.idle && (*slot == nil || o.kind == "Deployment"):
		*slot = readProgram(o, h, container)
	case o.idle && slot == &s.server && o.kind == "ReplicaSet" && (s.earlier == nil || o.created.After(s.earlier.created)):
		s.earlier = readProgram(o, h, container)
	}
}

func readProgram(o *object, h *header, container any) *program {
	p := &program{from: o.ref, created: o.created, version: rancher().Newest()}
	p.release = ref{"HelmRelease", h.Labels["helm.toolkit.fluxcd.io/namespace"], h.Labels["helm.toolkit.fluxcd.io/name"]}
	image, _, _ := strings.Cut(text(container, "image"), "@")
	if version, ok := catalog.ParseVersion(image[strings.LastIndex(image, ":")+1:]); ok {
		p.version, p.versionKnown = version, true
	}
	for _, variable := range items(container, "env") {
		switch text(variable, "name") {
		case flags.Env:
			p.features = text(variable, "value")
			_, p.featuresUnread = schemas.Path{"valueFrom"}.In(variable)
			p.featureEntries++
		case rancher().UpgradeController.SettingEnv:
			p.settingOff = text(variable, "value") == "false"
		}
	}
	return p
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
	provider := text(parsed, "status", "provider")
	wants, _ := schemas.Path{"status", "agentFeatures", rancher().UpgradeController.Flag}.In(parsed)
	title := h.Name
	if shown := text(parsed, "spec", "displayName"); shown != "" && shown != h.Name {
		title = fmt.Sprintf("%s (%.63q)", h.Name, shown)
	}
	put(&c.rancher.clusters, h.Name, managedCluster{
		title: title,
		provisioned: text(parsed, "metadata", "annotations", "provisioning.cattle.io/administrated") == "true" ||
			text(parsed, "status", "driver") == "imported" && (provider == "rke2" || provider == "k3s"),
		versionManaged: text(parsed, "metadata", "annotations", versionAnnotation()) == "true",
		agentWants:     wants == true,
	})
	return nil
}
