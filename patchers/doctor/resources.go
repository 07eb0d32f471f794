package doctor

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/farrier-io/farrier/schemas"
)

// Resource is a kind of object that doctor reads.
type Resource struct {
	schema.GroupResource

	kind string
	add  func(*Cluster, *header, map[string]any) error
	use  *use
}

// use is what some resources are read for.
type use struct {
	// unchecked completes "so this was not checked:".
	unchecked string
	// needed says whether the cluster, or the question, gives cause to miss the kind.
	needed func(e *examination, kind string) bool
	// essential says that the question cannot be answered without it.
	essential func(e *examination) bool
	// elsewhere names the cluster that has them, if it need not be this one.
	elsewhere string
}

const (
	management = "management.cattle.io"
	clusterAPI = "cluster.x-k8s.io"
	fluxHelm   = "helm.toolkit.fluxcd.io"
)

var (
	forPods = &use{
		unchecked: "what runs, and what is Pending", needed: always, essential: (*examination).asksDrain,
	}
	forWorkloads = &use{unchecked: "workloads that have no pod now", needed: (*examination).missesWorkloads}
	forBudgets   = &use{
		unchecked: "whether a budget holds a drain", needed: (*examination).rehearses,
		essential: (*examination).asksDrain,
	}
	forClasses   = &use{unchecked: "whether a pod's PriorityClass exists", needed: (*examination).namesClasses}
	forVolumes   = &use{unchecked: "whether a volume ties a pod to its node", needed: (*examination).evictsClaims}
	forSelectors = &use{unchecked: "selectors of namespaces by label", needed: (*examination).selectsNamespaces}
	forMachines  = &use{
		unchecked: "MachineDrainRules, and Machines that are stuck", needed: (*examination).missesClusterAPI,
		elsewhere: "the management cluster",
	}
	forRancher  = &use{unchecked: "why system-upgrade-controller runs", needed: (*examination).switchesControllerOff}
	forReleases = &use{
		unchecked: "whether Rancher's release is held, or has lost its flags",
		needed:    (*examination).fluxInstallsRancher,
	}
	forProfiles = &use{unchecked: "what pod admission gives", needed: (*examination).missesProfile}
)

var resources = []Resource{
	resource("", "Node", (*Cluster).addNode, nil),
	resource("", "Namespace", (*Cluster).addNamespace, forSelectors),
	resource("", "Pod", podAt(), forPods),
	resource("apps", "Deployment", podAt("spec", "template"), forWorkloads),
	resource("apps", "ReplicaSet", podAt("spec", "template"), forWorkloads),
	resource("apps", "StatefulSet", podAt("spec", "template"), forWorkloads),
	resource("apps", "DaemonSet", podAt("spec", "template"), forWorkloads),
	resource("batch", "Job", podAt("spec", "template"), forWorkloads),
	resource("batch", "CronJob", podAt("spec", "jobTemplate", "spec", "template"), forWorkloads),
	resource("policy", "PodDisruptionBudget", (*Cluster).addBudget, forBudgets),
	resource("", "PersistentVolume", (*Cluster).addVolume, forVolumes),
	resource("scheduling.k8s.io", "PriorityClass", (*Cluster).addPriorityClass, forClasses),
	resource(clusterAPI, "Machine", (*Cluster).addMachine, forMachines),
	resource(clusterAPI, "MachineDrainRule", (*Cluster).addDrainRule, forMachines),
	resource(clusterAPI, "Cluster", (*Cluster).addMachineCluster, forMachines),
	resource(management, "Feature", (*Cluster).addFeature, forRancher),
	resource(management, "Cluster", (*Cluster).addManagedCluster, forRancher),
	resource(fluxHelm, "HelmRelease", (*Cluster).addRelease, forReleases),
	resource(schemas.Group, schemas.ProfileKind, (*Cluster).addProfile, forProfiles),
	resource("admissionregistration.k8s.io", "MutatingAdmissionPolicyBinding", (*Cluster).addPolicyBinding, nil),
	resource(admissionGroup, mutatingKind, (*Cluster).addAdmissionObject, forClusterMode),
	resource(admissionGroup, validatingKind, (*Cluster).addAdmissionObject, forClusterMode),
	resource(admissionGroup, policyBindingKind, (*Cluster).addAdmissionObject, forClusterMode),
}

func resource(group, kind string, add func(*Cluster, *header, map[string]any) error, u *use) Resource {
	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Group: group, Kind: kind})
	return Resource{plural.GroupResource(), kind, add, u}
}

// Resources lists what Add has a use for. Nodes come first.
func Resources() []Resource {
	return slices.Clone(resources)
}

// Access says how a resource was read.
type Access int

// The kinds of access.
const (
	// Absent is for a resource of which a dump has no object, or that the cluster does not serve.
	Absent Access = iota
	// Failed is for one that the cluster serves, and could not list.
	Failed
	Forbidden
	Read
)

// SetAccess notes how a resource was read. The best of several inputs counts.
func (c *Cluster) SetAccess(r Resource, access Access) {
	put(&c.access, r.GroupResource, max(access, c.access[r.GroupResource]))
}

func (c *Cluster) hasRead(group, plural string) bool {
	return c.access[schema.GroupResource{Group: group, Resource: plural}] == Read
}

// Custom says that not every cluster serves the resource.
func (r Resource) Custom() bool {
	return strings.Contains(r.Group, ".") && r.Group != "scheduling.k8s.io"
}

func always(*examination, string) bool { return true }

// unread names the resources that were not read: with a warning for each use that
// misses them, and in one note where nothing suggests that the cluster has any.
func (e *examination) unread() []schemas.Finding {
	type gap struct {
		use    *use
		access Access
	}
	var order []gap
	names := map[gap][]string{}
	for _, r := range resources {
		g := gap{r.use, e.access[r.GroupResource]}
		if g.access == Read {
			continue
		}
		if r.use == nil || !r.use.needed(e, r.kind) {
			g.use = nil
		}
		if g.use == nil && g.access == Absent && r.Custom() {
			continue
		}
		if names[g] == nil {
			order = append(order, g)
		}
		names[g] = append(names[g], r.String())
	}
	var findings []schemas.Finding
	for _, g := range order {
		findings = append(findings, e.gapFinding(g.use, g.access, names[g]))
	}
	return findings
}

func (e *examination) gapFinding(u *use, access Access, names []string) schemas.Finding {
	listed, argument := strings.Join(names, ", "), strings.Join(names, ",")
	problem := "the input has no " + listed
	remedy := fmt.Sprintf("If there are any, give --from the output of: kubectl get %s -A -o yaml", argument)
	switch access {
	case Failed:
		problem = "the cluster failed to list " + listed
		remedy = fmt.Sprintf("See why with: kubectl get %s -A", argument)
	case Forbidden:
		problem = "you may not list " + listed
		remedy = fmt.Sprintf("Have a role bound to you that comes from: "+
			"kubectl create clusterrole farrier-doctor-%s --verb list --resource %s", names[0], argument)
	}
	if u == nil {
		f := schemas.CodeResourceUnread.Finding("%s, so they were not checked. %s", problem, remedy)
		f.Severity = schemas.SeverityInfo
		return f
	}
	if u.elsewhere != "" && access == Absent {
		remedy = strings.Replace(remedy, "any,", "any in "+u.elsewhere+",", 1)
	}
	f := schemas.CodeResourceUnread.Finding("%s, so this was not checked: %s. %s", problem, u.unchecked, remedy)
	// A dump cannot show that a cluster has no budgets, but every cluster has pods.
	known := access != Absent || u == forPods
	if u == forPods && access == Forbidden || known && u.essential != nil && u.essential(e) {
		f.Severity = schemas.SeverityError
	}
	for _, name := range names {
		plural, _, _ := strings.Cut(name, ".")
		f = e.Allow.Admit(e.Allow.Admit(f, name), plural)
	}
	return f
}

// onlyNamespace names that of all the pods, if the dump seems to have been made without -A:
// a cluster with real kubelets has pods in kube-system.
func (e *examination) onlyNamespace() (namespace string) {
	if !slices.ContainsFunc(e.now.all, func(n *corev1.Node) bool { return n.Status.NodeInfo.KubeletVersion != "" }) {
		return ""
	}
	for name := range e.objects {
		if name.kind != "Pod" {
			continue
		}
		if name.namespace == metav1.NamespaceSystem || namespace != "" && name.namespace != namespace {
			return ""
		}
		namespace = name.namespace
	}
	return namespace
}

func (e *examination) otherNamespaces() []schemas.Finding {
	namespace := e.onlyNamespace()
	if namespace == "" {
		return nil
	}
	f := schemas.CodeResourceUnread.Finding("the input has only the pods of namespace %s, "+
		"so those of the others were not checked. Give kubectl get the flag -A.", namespace)
	return []schemas.Finding{e.Allow.Admit(f, "pods")}
}
