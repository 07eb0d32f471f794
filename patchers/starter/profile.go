// Package starter writes a repository's first files: a profile that fits its
// nodes, and the Flux objects that install Farrier.
package starter

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// DefaultName is that of a first profile.
const DefaultName = "infra"

// Cluster is what a first profile is made from.
type Cluster struct {
	Nodes []*corev1.Node
	// Taints, as KEY[=VALUE]:EFFECT, count beside those of the nodes.
	Taints []string
	// DisableUpgradeController is the operator's choice. When nil, it is off only under Cluster API.
	DisableUpgradeController *bool
}

// Profile tolerates the given taints, and those that keep pods off the Linux nodes for good.
// The notes say what it chose, and why.
func Profile(name string, c Cluster) (profile *schemas.PatchProfile, notes []string, err error) {
	profile = &schemas.PatchProfile{}
	profile.APIVersion, profile.Kind, profile.Name = schemas.APIVersion, schemas.ProfileKind, name
	if builtIn, _ := schemas.FindProfile(nil, schemas.Pin{Name: name}); builtIn != nil {
		return nil, nil, fmt.Errorf("%s is the name of a built-in profile; choose another", name)
	}
	nodes, err := scheduling.GiveNodes(c.Nodes, c.Taints)
	if err != nil {
		return nil, nil, err
	}
	if i := slices.IndexFunc(nodes.Added, scheduling.Transient); i >= 0 {
		return nil, nil, fmt.Errorf("taint %s marks a node that is starting, unwell or going away, where no pod should stay; "+
			"give only the taints that last", nodes.Added[i].ToString())
	}
	notes = slices.Concat(
		tolerate(&profile.Spec, nodes),
		keepToLinux(&profile.Spec, nodes),
		easeDrains(&profile.Spec, c),
	)
	if faults := profile.Validate(); len(faults) > 0 {
		return nil, nil, errors.New("the profile's " + faults[0].String())
	}
	return profile, notes, nil
}

// Taints spells those for which the profile has a toleration that names key and effect.
func Taints(profile *schemas.PatchProfile) (taints []string) {
	for _, t := range profile.Spec.Tolerations {
		if t.Key != "" && t.Effect != "" {
			taint := corev1.Taint{Key: t.Key, Value: t.Value, Effect: corev1.TaintEffect(t.Effect)}
			taints = append(taints, taint.ToString())
		}
	}
	return taints
}

func tolerate(spec *schemas.ProfileSpec, nodes scheduling.GivenNodes) (notes []string) {
	var taints []corev1.Taint
	carriers := map[string]int{}
	for _, node := range nodes.Linux {
		counted := map[string]bool{}
		for _, taint := range node.Spec.Taints {
			text := taint.ToString()
			// PreferNoSchedule keeps no pod Pending, so it is tolerated only on request.
			blocks := taint.Effect != corev1.TaintEffectPreferNoSchedule || slices.Contains(nodes.Added, taint)
			if !blocks || counted[text] {
				continue
			}
			if carriers[text] == 0 {
				taints = append(taints, taint)
			}
			carriers[text]++
			counted[text] = true
		}
	}
	slices.SortFunc(taints, func(a, b corev1.Taint) int { return strings.Compare(a.ToString(), b.ToString()) })
	for _, taint := range taints {
		text := taint.ToString()
		switch {
		case scheduling.Transient(taint):
			notes = append(notes, "It leaves out "+text+", which marks a passing state.")
			continue
		case nodes.StandIn:
			notes = append(notes, "It tolerates "+text+".")
		default:
			notes = append(notes, fmt.Sprintf("It tolerates %s, on %d of %d nodes.", text, carriers[text], len(nodes.Linux)))
		}
		spec.Tolerations = append(spec.Tolerations, schemas.TolerationOf(scheduling.TolerationFor(taint)))
	}
	if len(spec.Tolerations) == 0 {
		notes = append(notes, "No node has a taint that lasts, so it has no toleration.")
	}
	return notes
}

func keepToLinux(spec *schemas.ProfileSpec, nodes scheduling.GivenNodes) []string {
	var pod corev1.PodSpec
	for _, toleration := range spec.Tolerations {
		pod.Tolerations = append(pod.Tolerations, toleration.Core())
	}
	if !scheduling.Place(&pod, nodes.Windows).Schedules {
		return nil
	}
	spec.NodeSelector = map[string]string{corev1.LabelOSStable: string(corev1.Linux)}
	return []string{"It selects Linux nodes, since no taint keeps the pods off the Windows ones."}
}

// easeDrains goes by the nodes, and not by Cluster API's resources, which Rancher installs in any cluster.
func easeDrains(spec *schemas.ProfileSpec, c Cluster) []string {
	const cost = "Rancher then cannot upgrade Kubernetes on the local or imported RKE2 and K3s clusters."
	machines := slices.ContainsFunc(c.Nodes, func(n *corev1.Node) bool { return n.Annotations[scheduling.MachineAnnotation] != "" })
	spec.Drain.SkipFleetAgent, spec.DisableSystemUpgradeController = machines, machines
	if c.DisableUpgradeController != nil {
		spec.DisableSystemUpgradeController = *c.DisableUpgradeController
	}
	switch {
	case !spec.DisableSystemUpgradeController && len(c.Nodes) == 0 && c.DisableUpgradeController == nil:
		return []string{"It leaves system-upgrade-controller on. If Cluster API drains the nodes, set disableSystemUpgradeController."}
	case !spec.DisableSystemUpgradeController:
		return []string{"It leaves system-upgrade-controller on."}
	case machines:
		return []string{"It switches system-upgrade-controller off, since that would stall the drains of " +
			"Cluster API, which runs the nodes. " + cost}
	}
	return []string{"It switches system-upgrade-controller off. " + cost}
}
