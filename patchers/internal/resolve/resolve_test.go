package resolve_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

type (
	given = fixture.Release
	lines = []string
)

type archive = fixture.Chart

type failingFinder struct{}

func (failingFinder) Find(resolve.ChartQuery) (release.Chart, error) {
	return nil, errors.New("no such chart")
}

func inGit(path string) given {
	return given{Spec: fmt.Sprintf("chart: {spec: {chart: %q, version: 9.9.9, sourceRef: {kind: GitRepository, name: g}}}", path)}
}

func inOCI(name, url, ref string) given {
	return given{
		Metadata: "name: " + name, Spec: "{chart: null, chartRef: {kind: OCIRepository, name: src}}",
		Source: "{kind: OCIRepository, spec: {url: '" + url + "', ref: {" + ref + "}}}",
	}
}

func TestIdentify(t *testing.T) {
	ambiguous := lines{"warning chart-ambiguous"}
	for name, c := range map[string]struct {
		given given
		// want is the product, or "?" for a release that may be ours.
		want  string
		found lines
	}{
		"by name":                   {given: given{}, want: "rancher"},
		"by an alias":               {given: given{Chart: "rancher-prime"}, want: "rancher"},
		"by a variable's default":   {given: given{Chart: "${CHART:=rancher}"}, want: "rancher"},
		"by its OCI path":           {given: inOCI("ui", "oci://example.test/c/rancher", "tag: 2.10.6"), want: "rancher"},
		"by its folder":             {given: inGit("./charts/fleet-agent/"), want: "fleet-agent"},
		"by the artifact":           {given: given{Chart: "mirrored", Service: true, Archive: archive{Name: "rancher"}}, want: "rancher"},
		"another chart":             {given: given{Chart: "rancher-monitoring"}},
		"another under our name":    {given: inOCI("rancher", "oci://example.test/nginx", "tag: 1.0.0")},
		"a repository's name":       {given: given{Chart: "rancher-stable"}, want: "?", found: ambiguous},
		"an unknown variable":       {given: given{Chart: "${CHART}", Metadata: "name: rancher"}, want: "?", found: ambiguous},
		"a chartRef with no source": {given: given{Spec: "{chart: null, chartRef: {kind: OCIRepository, name: src}}"}, want: "?", found: ambiguous},
		"Fleet by its version":      {given: given{Chart: "fleet", Version: "0.14.3", Metadata: "namespace: a"}, want: "fleet"},
		"Fleet by its namespace":    {given: given{Chart: "fleet", Version: "*"}, want: "fleet"},
		"FleetDM by its range":      {given: given{Chart: "fleet", Version: "6.x"}},
		"Fleet by its source":       {given: inOCI("a", "oci://example.test/rancher/fleet", "semver: '*'"), want: "fleet"},
		"Fleet by the option":       {given: given{Chart: "fleet", Version: "*", Metadata: "namespace: a", Options: resolve.Options{ChartVersion: "0.14.3"}}, want: "fleet"},
		"not by FleetDM's number": {
			given: given{Chart: "fleet", Version: "*", Metadata: "namespace: a", Options: resolve.Options{ChartVersion: "6.1.0"}},
			want:  "?", found: lines{"warning chart-ambiguous: another vendor's"},
		},
		"nor by an upper bound":          {given: given{Chart: "fleet", Version: "<0.15.0", Metadata: "namespace: a"}, want: "?", found: ambiguous},
		"FleetDM by its chart's links":   {given: given{Chart: "fleet", Version: "*", Service: true, Archive: archive{Name: "fleet", Links: lines{"https://fleetdm.com"}}}},
		"FleetDM by its chart's version": {given: given{Chart: "fleet", Version: "*", Service: true, Archive: archive{Name: "fleet", Version: "6.1.0"}}},
		"FleetDM by its source":          {given: inOCI("fleet", "oci://example.test/fleetdm/fleet", "semver: '*'")},
		"either":                         {given: given{Chart: "fleet", Version: "*", Metadata: "namespace: a"}, want: "?", found: ambiguous},
		"a chart that is not found":      {given: given{Options: resolve.Options{Charts: failingFinder{}}}, want: "rancher", found: lines{"warning chart-unavailable"}},
		"which check needs": {
			given: given{Options: resolve.Options{Charts: failingFinder{}, Check: &resolve.Check{}}}, want: "rancher", found: lines{"error unchecked"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			identity, findings := resolve.Identify(c.given.Installer(t).Read(), c.given.Options)
			fixture.Found(t, findings, c.found...)
			got := map[bool]string{true: "?"}[identity.Ours]
			if identity.Product != nil {
				got = identity.Product.Name
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestChooseVersion(t *testing.T) {
	assumed, unknown := lines{"warning version-assumed"}, lines{"error version-unknown"}
	asked := func(version string) resolve.Options { return resolve.Options{ChartVersion: version} }
	set := variables.Set{Knowledge: variables.Complete, Values: map[string]string{"V": "2.14.4"}}
	for name, c := range map[string]struct {
		given given
		// want is the version whose rules apply.
		want  string
		found lines
	}{
		"exact":                            {given: given{}, want: "2.13.3"},
		"a pre-release":                    {given: given{Version: "v2.11.0-rc3"}, want: "2.11.0"},
		"packaged":                         {given: given{Chart: "fleet", Version: "106.0.0+up0.12.0"}, want: "0.12.0"},
		"packaged, with no +up":            {given: given{Chart: "fleet", Version: "106.0.0"}, want: "0.12.0", found: assumed},
		"a range":                          {given: given{Version: "2.10"}, want: "2.10.12", found: assumed},
		"a default":                        {given: given{Version: "${V:=2.10.6}"}, want: "2.10.6", found: assumed},
		"a variable that is known":         {given: given{Version: "${V:=2.10.6}", Variables: set}, want: "2.14.4"},
		"one that is not":                  {given: given{Version: "${V}"}, found: unknown},
		"the oldest":                       {given: given{Version: "2.9.0"}, want: "2.9.0"},
		"an older one":                     {given: given{Version: "2.8.15"}, found: lines{"warning version-unsupported"}},
		"a newer patch":                    {given: given{Version: "2.10.13"}, want: "2.10.12", found: lines{"warning version-newer"}},
		"an archive in Git":                {given: inGit("./charts/rancher-2.12.3.tgz"), want: "2.12.3"},
		"a folder in Git":                  {given: inGit("charts/fleet/106.0.0+up0.12.0"), want: "0.12.0"},
		"a bare path":                      {given: inGit("charts/rancher"), found: unknown},
		"a tag":                            {given: inOCI("a", "oci://example.test/fleet", "tag: 105.0.3_up0.11.3"), want: "0.11.3"},
		"semver beats it":                  {given: inOCI("a", "oci://example.test/rancher", "tag: 2.10.6, semver: 2.11.3"), want: "2.11.3"},
		"a digest beats both":              {given: inOCI("a", "oci://example.test/rancher", "tag: 2.10.6, semver: 2.11.3, digest: 'sha256:00'"), found: unknown},
		"the chart settles a range":        {given: given{Version: "*", Archive: archive{Name: "rancher", Version: "2.12.1"}}, want: "2.12.1"},
		"another chart":                    {given: given{Archive: archive{Name: "rancher", Version: "2.12.1"}}, want: "2.13.3", found: lines{"warning chart-mismatch"}},
		"the option":                       {given: given{Version: "*", Options: asked("2.10.6")}, want: "2.10.6"},
		"against the release":              {given: given{Options: asked("2.10.6")}, want: "2.10.6", found: lines{"warning chart-mismatch"}},
		"for another product":              {given: given{Options: asked("0.12.0")}, want: "2.13.3", found: lines{"warning option-ignored"}},
		"the release's own":                {given: given{Options: asked("2.13.3")}, want: "2.13.3"},
		"a packaged one":                   {given: given{Chart: "fleet", Version: "*", Options: asked("106.0.0")}, want: "0.12.0"},
		"which Rancher never is":           {given: given{Options: asked("106.0.0")}, want: "2.13.3", found: lines{"warning option-ignored"}},
		"a packaged chart's app":           {given: given{Chart: "fleet", Version: "*", Archive: archive{Name: "fleet", Version: "106.0.0", AppVersion: "0.12.1"}}, want: "0.12.1"},
		"a packaged range that none is in": {given: given{Chart: "fleet", Version: ">=900.0.0"}, found: unknown},
		"below the oldest":                 {given: given{Version: "<2.9.0"}, found: lines{"warning version-assumed: mean 2.8.0", "warning version-unsupported"}},
		"far below":                        {given: given{Version: "<2.7.0"}, found: lines{"warning version-assumed: mean 2.7.0", "warning version-unsupported"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := c.given.Installer(t).Read()
			identity, _ := resolve.Identify(r, c.given.Options)
			versions, findings := resolve.ChooseVersion(r, identity, c.given.Options)
			fixture.Found(t, findings, c.found...)
			if versions.Supported() != (c.want != "") || versions.Supported() && versions.Chart.String() != c.want {
				t.Errorf("got %+v, want %s", versions, c.want)
			}
		})
	}
}

func TestFollowImageTag(t *testing.T) {
	for _, c := range []struct{ chart, values, binary string }{
		{"2.10.6", "rancherImageTag: v2.11.3", "2.11.3"},
		{"2.10.6", "rancherImageTag: latest", "2.10.6"},
		{"2.12.2", "image: {tag: v2.13.1}", "2.12.2"},
		{"2.12.3", "image: {tag: v2.13.1}", "2.13.1"},
		{"2.12.3", "{image: {tag: v2.13.1}, rancherImageTag: v2.14.0}", "2.14.0"},
	} {
		target, draft := given{Version: c.chart, Values: c.values}.Resolve(t)
		got, _ := resolve.FollowImageTag(target.Versions, target.Product, draft.Values)
		if got.Binary.String() != c.binary || got.Running != got.Binary || got.Chart.String() != c.chart {
			t.Errorf("%+v gives %+v", c, got)
		}
	}
}

func TestChooseProfile(t *testing.T) {
	mine, other := fixture.Profile(t, fixture.Tolerant), fixture.Profile(t, fixture.Disabling)
	builtIn, _ := schemas.FindProfile(nil, schemas.Pin{Name: "default"})
	mismatch := lines{"error pin-mismatch"}
	faulty := mine.DeepCopy()
	faulty.Spec.Tolerations[0].Operator = "Exists"
	for name, c := range map[string]struct {
		pin     string
		site    resolve.Site
		option  *schemas.PatchProfile
		want    string
		implied bool
		found   lines
	}{
		"nothing says":                   {want: builtIn.Pin().String(), implied: true},
		"the only one":                   {site: resolve.Site{OnlyProfile: mine}, want: mine.Pin().String()},
		"the pin beats it":               {pin: "minimal", site: resolve.Site{OnlyProfile: mine}, want: "minimal"},
		"the option beats both":          {pin: "minimal", option: mine, want: mine.Pin().String(), found: lines{"info profile-changed"}},
		"the digest picks":               {pin: mine.Pin().String(), site: resolve.Site{Profiles: []*schemas.PatchProfile{other, mine}}, want: mine.Pin().String()},
		"the profile has moved":          {pin: mine.Pin().String(), site: resolve.Site{Profiles: []*schemas.PatchProfile{other}}, found: lines{"error pin-mismatch: is now"}},
		"the profile is missing":         {pin: "gone", found: mismatch},
		"a short digest":                 {pin: "default@sha256:00", found: mismatch},
		"the option names the pin's":     {pin: "test", option: mine, want: mine.Pin().String()},
		"one that no file has validated": {pin: "test", site: resolve.Site{Profiles: []*schemas.PatchProfile{faulty}}, found: lines{"error schema-invalid: in profile test"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := &release.Release{Marks: release.Marks{Pin: release.Mark{Text: c.pin, Present: c.pin != ""}}}
			choice, findings := resolve.ChooseProfile(r, c.site, resolve.Options{Profile: c.option})
			fixture.Found(t, findings, c.found...)
			if (choice.Profile == nil) != (c.want == "") || c.want != "" && choice.Pin.String() != c.want || choice.Implied != c.implied {
				t.Errorf("got %+v", choice)
			}
		})
	}
}

func TestAnOptionPassesNothingThatTheServiceWouldHold(t *testing.T) {
	options := resolve.Options{Allow: schemas.Consent{"features-repaired", "unschedulable:gitjob"}}
	r := &release.Release{Mode: release.OptedIn, Marks: release.Marks{Allow: release.Mark{Text: "taint-copy-off"}}}
	if consent, _ := resolve.Consent(r, options); fmt.Sprint(consent) != "[unschedulable:gitjob taint-copy-off]" {
		t.Errorf("got %v", consent)
	}
	r.Marks.Allow.Text = "features-invalid"
	_, findings := resolve.Consent(r, options)
	fixture.Found(t, findings, "error schema-invalid: cannot be allowed")
}

// recordingFinder notes what it is asked for.
type recordingFinder struct{ asked *[]string }

func (f recordingFinder) Find(query resolve.ChartQuery) (release.Chart, error) {
	*f.asked = append(*f.asked, fmt.Sprintf("%s %s %t", query.Name, query.Version, query.Unversioned))
	return archive{Name: "rancher"}, nil
}

func TestWhichChartIsLookedFor(t *testing.T) {
	for name, c := range map[string]struct {
		given given
		want  lines
	}{
		"the release's own":     {given{}, lines{"rancher 2.13.3 false"}},
		"the version asked for": {given{Options: resolve.Options{ChartVersion: "2.10.6"}}, lines{"rancher 2.10.6 false"}},
		"not another product's": {given{Options: resolve.Options{ChartVersion: "0.12.0"}}, lines{"rancher 2.13.3 false"}},
		"a digest":              {inOCI("a", "oci://example.test/rancher", "digest: 'sha256:00'"), lines{"rancher  true"}},
		"a doubtful name":       {given{Chart: "rancher-stable"}, lines{" 2.13.3 false"}},
		"none for another's":    {given{Chart: "nginx"}, nil},
		"nor for FleetDM":       {given{Chart: "fleet", Version: "6.1.0"}, nil},
		"nor to undo":           {given{Options: resolve.Options{Remove: true}}, nil},
	} {
		var asked lines
		c.given.Options.Charts = recordingFinder{&asked}
		identity, findings := resolve.Identify(c.given.Installer(t).Read(), c.given.Options)
		if !slices.Equal(asked, c.want) || (identity.Archive != nil) != (c.want != nil) || len(findings) > 0 {
			t.Errorf("%s: asked for %q, and got %v", name, asked, findings)
		}
	}
}

func TestEarlierProfileIsTheOneThatIsPinned(t *testing.T) {
	mine, other := fixture.Profile(t, fixture.Tolerant), fixture.Profile(t, fixture.Disabling)
	r := &release.Release{Marks: release.Marks{Pin: release.Mark{Text: mine.Pin().String()}}}
	for _, c := range []struct{ option, inSite, want *schemas.PatchProfile }{{mine, other, mine}, {other, mine, mine}, {other, other, nil}} {
		site := resolve.Site{Profiles: []*schemas.PatchProfile{c.inSite}}
		if got := resolve.EarlierProfile(r, site, resolve.Options{Profile: c.option}); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestOptionsAreValidated(t *testing.T) {
	for says, options := range map[string]resolve.Options{
		"<nil>":         {ChartVersion: "2.13.3", FluxVersion: "2.9", Check: &resolve.Check{Taints: lines{"a:NoSchedule"}}},
		"chart version": {ChartVersion: "2.13"},
		"Flux version":  {FluxVersion: "new"},
		"a:Never":       {Check: &resolve.Check{Taints: lines{"a:Never"}}},
	} {
		if err := options.Validate(); !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("want %s, got %v", says, err)
		}
	}
}

func TestWhomAdmissionReaches(t *testing.T) {
	for namespace, want := range map[string]lines{
		"cattle-fleet-system": {"gitjob", "gitrepo-job", "fleet-agent"},
		// It trusts neither the chart's pods there, nor what they ask for.
		"apps": {"fleet-agent"},
	} {
		r := given{Chart: "fleet", Version: "0.14.3", Spec: "targetNamespace: " + namespace, Site: resolve.Site{Admission: &resolve.Admission{}}}
		target, _ := r.Resolve(t)
		for _, w := range target.Workloads {
			if slices.Contains(lines{"gitjob", "gitrepo-job", "fleet-agent"}, w.Name) && target.Admits(w) != slices.Contains(want, w.Name) {
				t.Errorf("in %s, %s is admitted: %t", namespace, w.Name, target.Admits(w))
			}
		}
	}
}

func TestAnUnknownNameOrNamespaceIsTheUsualOne(t *testing.T) {
	target, _ := given{Spec: `{targetNamespace: "${NS}", releaseName: "${NAME}"}`}.Resolve(t)
	if target.Namespace() != "cattle-system" || target.HelmName() != "rancher" {
		t.Errorf("got %s/%s", target.Namespace(), target.HelmName())
	}
}
