package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/grant"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
)

func (w *workload) remedies() catalog.Remedies {
	if w.known == nil {
		return catalog.Remedies{}
	}
	return catalog.RemediesFor(w.known.Name, w.known.Admissible())
}

// fill completes one of the catalog's remedies.
func (w *workload) fill(remedy string, taints []corev1.Taint) string {
	source := w.source
	if !validName(source) {
		source = "NAME"
	}
	return strings.NewReplacer(
		"{tolerations}", tolerationsFor(taints), "{namespace}", w.namespace, "{name}", w.name, "{source}", source,
	).Replace(remedy)
}

// remedy says what gets the workload past the taints. With none, it selects no node.
func (w *workload) remedy(taints []corev1.Taint) string {
	remedies := w.remedies()
	remade := func(remedy string) string { return strings.TrimSpace(remedy + " " + remedies.Remake) }
	if len(taints) == 0 {
		return w.fill(remade(cmp.Or(remedies.Select, "Correct it, or label a node to fit.")), nil)
	}
	tolerate := remade(cmp.Or(remedies.Tolerate, "Give it {tolerations}."))
	// A new node is not ready until its bootstrap workload runs, so the start-up taint is the cause.
	for _, taint := range taints {
		lifter := scheduling.LiftedBy(taint)
		if lifter == "" {
			continue
		}
		return fmt.Sprintf("%s is a start-up taint: the node waits for %s to lift it. See that this runs. "+
			"Only if this workload is that, or deploys it, should it tolerate the taint: %s",
			taint.Key, lifter, w.fill(tolerate, []corev1.Taint{taint}))
	}
	switch {
	case slices.ContainsFunc(taints, scheduling.Failure):
		return "That taint reports a failure, and is not to be tolerated: mend or replace the node."
	case slices.ContainsFunc(taints, scheduling.Transient):
		return "The node is cordoned or about to go, which is not to be tolerated: uncordon it, or add a node."
	}
	return w.fill(tolerate, taints)
}

// cordonRemedy says what keeps a pod with the spec from coming back to a cordoned node.
func (e *examination) cordonRemedy(w *workload, spec *corev1.PodSpec) string {
	if spec.NodeName != "" {
		return "Delete nodeName from its template."
	}
	// Admission takes away only the toleration that Rancher copies.
	copied := w.known != nil && (grant.Grant{}).Removes(*w.known, cordonToleration(spec))
	var own string
	if w.known != nil {
		own = catalog.RemediesFor(w.known.Name, copied).Cordon
	}
	switch {
	case e.oldClusterAPI && (own == "" || w.known.Role == catalog.RoleUpgradeController):
		return fmt.Sprintf("Before Rancher %s, no label or rule has Cluster API skip a pod. "+
			"Take that toleration away if you can, or give the machine pool a drainBeforeDeleteTimeout.",
			firstRuleAPI.Rancher)
	case own != "":
		return w.fill(own, nil)
	}
	return fmt.Sprintf("Replace that toleration with the ones that it needs, or label its pods %s=%s for Cluster API.",
		scheduling.DrainLabel, scheduling.DrainSkip)
}

// cordonToleration is the widest of the pod's tolerations of a cordon. It must have one.
func cordonToleration(spec *corev1.PodSpec) corev1.Toleration {
	all := slices.DeleteFunc(slices.Clone(spec.Tolerations), func(t corev1.Toleration) bool {
		return !scheduling.ToleratesCordon(t)
	})
	return slices.MinFunc(all, func(a, b corev1.Toleration) int { return strings.Compare(a.Key, b.Key) })
}

func spell(taints []corev1.Taint) string {
	var texts []string
	for _, taint := range taints {
		texts = append(texts, taint.ToString())
	}
	return strings.Join(texts, " and ")
}

// tolerationsFor spells what would tolerate the taints, ready to paste.
func tolerationsFor(taints []corev1.Taint) string {
	var texts []string
	for _, t := range taints {
		match := fmt.Sprintf("value: %q", t.Value)
		if t.Value == "" {
			match = "operator: Exists"
		}
		texts = append(texts, fmt.Sprintf("the toleration {key: %s, %s, effect: %s}", t.Key, match, t.Effect))
	}
	return strings.Join(texts, " and ")
}

// quote gives a controller's own words on one line, cut short if they run on.
func quote(c condition) string {
	const limit = 600
	return fmt.Sprintf(`"%.*s"`, limit, strings.Join(strings.Fields(cmp.Or(c.Message, c.Reason, c.Type)), " "))
}
