package doctor

// A release that cluster mode has stopped keeps running, so no pod shows it.
// Its Ready condition does, and the causes outside it are Farrier's own objects.

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
)

const (
	// serviceName is that of Farrier's chart, Deployment and webhook configurations.
	serviceName       = "farrier"
	admissionGroup    = "admissionregistration.k8s.io"
	mutatingKind      = "MutatingWebhookConfiguration"
	validatingKind    = "ValidatingWebhookConfiguration"
	policyBindingKind = "ValidatingAdmissionPolicyBinding"
	// usualWait is far more than a healthy change stays at the values Secret or the revision webhook.
	usualWait = 2 * time.Minute
)

var forClusterMode = &use{unchecked: "whether Farrier's webhooks exist", needed: (*examination).usesClusterMode}

// clusterModeState is what the cluster shows of Farrier's service and the releases that it serves.
type clusterModeState struct {
	optedIn map[ref]servedRelease
	// terminating has the time at which a HelmRelease of Farrier's own chart was deleted.
	terminating map[ref]time.Time
	// installed has the kinds of which an object has Farrier's name.
	installed map[string]bool
}

type servedRelease struct {
	suspended, gated bool
	// hold is the reason that Flux shows for a hold.
	hold string
	// stop is the Ready condition, if Flux's last attempt ended at something of Farrier's.
	stop  condition
	since time.Time
}

func (s *clusterModeState) noteRelease(h *header, parsed map[string]any) error {
	name := ref{"HelmRelease", h.Namespace, h.Name}
	chart := cmp.Or(text(parsed, "spec", "chart", "spec", "chart"), text(parsed, "status", "history", "0", "chartName"))
	if !h.DeletionTimestamp.IsZero() && path.Base(chart) == serviceName {
		put(&s.terminating, name, h.DeletionTimestamp.Time)
	}
	if !h.DeletionTimestamp.IsZero() || !cluster.OptedIn(parsed) {
		return nil
	}
	var status struct {
		Conditions []metav1.Condition `json:"conditions"`
	}
	err := decode(parsed, schemas.Path{"status"}, &status)
	r := servedRelease{
		suspended: cluster.Suspended(parsed), gated: cluster.Gated(parsed), hold: cluster.HoldShown(parsed),
	}
	for _, c := range status.Conditions {
		if c.Type == "Ready" && cluster.Stopped(parsed) {
			r.stop, r.since = condition{Type: c.Type, Message: c.Message}, c.LastTransitionTime.Time
		}
	}
	put(&s.optedIn, name, r)
	return err
}

func (c *Cluster) addAdmissionObject(h *header, parsed map[string]any) error {
	if h.Name == serviceName {
		put(&c.clusterMode.installed, text(parsed, "kind"), true)
	}
	return nil
}

func (e *examination) usesClusterMode(string) bool {
	return len(e.clusterMode.optedIn) > 0
}

// terminatingService finds a HelmRelease of Farrier's that is being uninstalled.
func (e *examination) terminatingService() []schemas.Finding {
	var findings []schemas.Finding
	for _, name := range slices.SortedFunc(maps.Keys(e.clusterMode.terminating), ref.compare) {
		deleted := e.clusterMode.terminating[name]
		f := schemas.CodeStuckDeleting.Finding("Farrier's own %s has been deleting since %s. If that is not meant, "+
			"see that Git has it, and let it go with no uninstall: flux suspend helmrelease %s --namespace %s",
			name, deleted.UTC().Format(time.RFC3339), name.name, name.namespace)
		f.Workload = name.subject()
		if len(e.clusterMode.optedIn) == 0 && e.recent(deleted) {
			f.Severity = schemas.SeverityWarning
		}
		findings = append(findings, f)
	}
	return findings
}

// missingWebhooks finds what is gone of the objects that call the service, or else a service that cannot answer.
func (e *examination) missingWebhooks() []schemas.Finding {
	deployment, answers := e.service()
	installed := deployment != ref{}
	var gone []string
	for _, r := range resources {
		// Pod admission alone has only the mutating one.
		needed := e.usesClusterMode(r.kind) || installed && r.kind == mutatingKind
		if r.use == forClusterMode && needed && e.hasRead(r.Group, r.Resource) && !e.clusterMode.installed[r.kind] {
			gone = append(gone, r.kind)
		}
	}
	if len(gone) > 0 {
		return []schemas.Finding{schemas.CodeWebhookMissing.Finding(
			"there is no %s named %s, so Farrier cannot patch or guard what comes next. Install or upgrade its chart; "+
				"under Flux: flux reconcile helmrelease farrier --namespace NAMESPACE --force",
			some(gone), serviceName)}
	}
	if !installed || answers || len(e.clusterMode.optedIn) == 0 || !e.hasRead("", "pods") {
		return nil
	}
	f := schemas.CodeWebhookMissing.Finding("%s has no ready pod, so opted-in releases take no change. "+
		"See why with: kubectl describe deployment,pods --namespace %s", deployment, deployment.namespace)
	f.Workload = deployment.subject()
	return []schemas.Finding{f}
}

// service finds the Deployment of Farrier's chart, and says whether a pod of it is ready.
func (e *examination) service() (deployment ref, answers bool) {
	for _, o := range e.objects {
		if o.labels["app.kubernetes.io/name"] != serviceName || o.labels["app.kubernetes.io/component"] != "service" {
			continue
		}
		answers = answers || o.ready && !o.idle
		if o.kind == "Deployment" {
			deployment = o.ref
		}
	}
	return deployment, answers
}

// heldReleases leaves out a suspended release, whose status Flux does not keep up.
func (e *examination) heldReleases() []schemas.Finding {
	var findings []schemas.Finding
	for _, name := range slices.SortedFunc(maps.Keys(e.clusterMode.optedIn), ref.compare) {
		r := e.clusterMode.optedIn[name]
		events := "kubectl events --namespace " + name.namespace + " --for helmrelease/" + name.name
		var f schemas.Finding
		switch {
		case r.suspended:
			continue
		case r.hold != "":
			f = schemas.CodeReleaseHeld.Finding("Farrier holds %s: %s. See all its findings with: %s",
				name, quote(condition{Message: r.hold}), events)
		case !r.gated:
			f = schemas.CodeReleaseHeld.Finding("%s has opted in, and has not passed Farrier's webhook. "+
				"See that Farrier is installed and runs, and what it says in: %s", name, events)
		case r.stop.Type != "":
			f = schemas.CodeReleaseHeld.Finding("%s waits for Farrier, and Flux says %s. See why with: %s",
				name, quote(r.stop), events)
			if e.recent(r.since) {
				f.Severity = schemas.SeverityWarning
			}
		default:
			continue
		}
		f.Workload = name.subject()
		findings = append(findings, f)
	}
	return findings
}

// recent is false for a time after the present, which proves the present wrong.
func (e *examination) recent(t time.Time) bool {
	age := e.Time.Sub(t)
	return age >= 0 && age < usualWait
}
