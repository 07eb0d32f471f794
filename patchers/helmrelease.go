package patchers

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/patchers/internal/write"
)

// Input is all that the decision on a HelmRelease depends on. Decide changes none of it.
type Input struct {
	// Release is the HelmRelease as it is built, before substitution.
	Release Object
	// Source is what its sourceRef or chartRef points to, if known.
	Source Object
	// References holds what each entry of valuesFrom points to, in order.
	// Entries beyond its end are unread.
	References []Reference
	// Chart is the very one that Flux will install, if the caller has it.
	Chart Chart
	// Locate finds a field of the release in the file that the user would edit. It may be nil.
	Locate installer.Locator
	// Variables are those that Flux substitutes in the release.
	Variables variables.Set
	// KeepRendererIndexes puts Farrier's post-renderer after the user's.
	KeepRendererIndexes bool

	// Service says that the caller carries out cluster mode, so the plan holds
	// the edits of an opted-in release. Otherwise such a release gets only its pin.
	Service bool
	// ChartPending says that the service will have the chart soon. What rests on it is not reported meanwhile.
	ChartPending bool

	Site
	Options
}

// Plan is the decision on a HelmRelease. With an error finding, other than a check's, it holds no edit.
type Plan struct {
	Outcome
	// Release is the HelmRelease as it should be. It shares what is unchanged with the input.
	Release Object
	// References has the new data of the valuesFrom entries to change, by index.
	References map[int][]byte
	// Supplement has the values that the service supplies in a last valuesFrom
	// entry. They may come from a Secret.
	Supplement map[string]any
}

// Decide works out what a HelmRelease should become.
func Decide(in Input) Plan {
	h := in.installer()
	var awaited []finding.Basis
	if in.Service {
		awaited = append(awaited, finding.OnUnreadValues)
	}
	if in.ChartPending {
		awaited = append(awaited, finding.OnChart)
	}
	outcome := Run(h, in.Site, in.Options, awaited...)
	return Plan{Outcome: outcome, Release: h.Patched, References: h.Data, Supplement: h.Supplement}
}

func (in Input) installer() *installer.HelmRelease {
	return &installer.HelmRelease{
		Object:     in.Release,
		Source:     in.Source,
		References: in.References,
		Artifact:   in.Chart,
		Locate:     in.Locate,
		Variables:  in.Variables,
		Flux:       in.Flux.Given(in.Options),
		Service:    in.Service,
		PatchLast:  in.KeepRendererIndexes,
	}
}

// Observed says whether pod admission reads the release: not another chart's, nor
// one that Flux installs in another cluster. It needs no References.
func Observed(in Input) bool {
	r := in.installer().Read()
	identity, _ := resolve.Identify(r, Options{})
	return identity.Product != nil && r.Routes.Observed
}

// Observe reads a live release as it stands, with no profile and no version. It
// returns the release's own tolerations, if it is Observed.
func Observe(in Input) (tolerations []corev1.Toleration) {
	in.Service = true
	r := in.installer().Read()
	identity, _ := resolve.Identify(r, Options{})
	if identity.Product == nil || !r.Routes.Observed {
		return nil
	}
	newest := identity.Product.Newest()
	versions := resolve.Versions{Version: newest, Chart: newest, Binary: newest}
	t := resolve.NewTarget(r, identity, versions, resolve.Choice{}, Site{}, Options{})
	draft := write.NewDraft(r, write.Record{}, false)
	if draft.Values == nil {
		return nil
	}
	for _, item := range placement.Own(t, draft.Values) {
		if item.Known() && len(item.Conflicts(nil)) == 0 {
			tolerations = append(tolerations, item.Core())
		}
	}
	return tolerations
}
