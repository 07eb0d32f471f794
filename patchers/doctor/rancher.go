package doctor

import (
	"fmt"
	"slices"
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
	// env has the last value of each variable that Farrier sets.
	env map[string]string
	// featureEntries counts those of CATTLE_FEATURES. The last is unread if it comes from another object.
	featureEntries int
	featuresUnread bool
}

// settingOff says whether version management is off in the environment.
func (p *program) settingOff() bool {
	return p.env[rancher().UpgradeController.SettingEnv] == "false"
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
	outranks := func(known *program) bool { return !o.idle && (known == nil || o.kind == "Deployment") }
	retired := o.idle && o.kind == "ReplicaSet"
	switch role := o.known.Role; {
	case role == catalog.RoleClusterAgent && outranks(s.agent):
		s.agent = readProgram(o, h, container)
	case role == catalog.RoleServer && outranks(s.server):
		s.server = readProgram(o, h, container)
	case role == catalog.RoleServer && retired && (s.earlier == nil || o.created.After(s.earlier.created)):
		s.earlier = readProgram(o, h, container)
	}
}

func readProgram(o *object, h *header, container any) *program {
	p := &program{from: o.ref, created: o.created, version: rancher().Newest()}
	p.release = ref{"HelmRelease", h.Labels[fluxHelm+"/namespace"], h.Labels[fluxHelm+"/name"]}
	image, _, _ := strings.Cut(text(container, "image"), "@")
	if version, ok := catalog.ParseVersion(image[strings.LastIndex(image, ":")+1:]); ok {
		p.version, p.versionKnown = version, true
	}
	for _, variable := range items(container, "env") {
		name := text(variable, "name")
		if slices.Contains(rancher().OwnEnv(), name) {
			put(&p.env, name, text(variable, "value"))
		}
		if name == flags.Env {
			_, p.featuresUnread = schemas.Path{"valueFrom"}.In(variable)
			p.featureEntries++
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
