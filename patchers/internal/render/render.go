package render

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/kustomize"
	"github.com/farrier-io/farrier/patchers/internal/redact"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// Subject is the state of a release that is rendered.
type Subject struct {
	Values *release.Values
	// Public are the same values with nothing from a Secret.
	Public      *release.Values
	Copies      redact.Copies
	Patches     []release.Patch
	KubeVersion string
}

// Manifest is what is applied to the cluster.
type Manifest struct {
	Objects []Object
	// Predicted says that the objects come from the catalog, not from the chart.
	Predicted bool
	// Unpatched has the hooks as they are if they bypass the post-renderers, where that is not known.
	Unpatched []Object
	Untried   []Untried
}

// Render gives the release's final objects. It is nil if the chart does not render.
func Render(t *resolve.Target, s Subject) (*Manifest, []finding.Finding) {
	patches := fill(s.Patches, t.Release.Variables)
	switch {
	case t.Release.Rendered != nil:
		return &Manifest{Objects: t.Release.Rendered}, nil
	case t.Archive == nil:
		if i := slices.IndexFunc(patches, unreadable); i >= 0 {
			f := finding.New(schemas.CodeRenderFailed, patches[i].At, "kustomize cannot read this post-render patch")
			return nil, []finding.Finding{f.Do("write it as YAML with a dash for each operation, or as strict JSON")}
		}
		m := &Manifest{Predicted: true}
		objects, bypassing := m.setHooksAside(t, Predict(t, s.Values.Filled()))
		objects, m.Untried = Try(objects, patches)
		m.Objects = slices.Concat(objects, bypassing)
		return m, nil
	}
	m, findings, err := fromChart(t, s.Values.Filled(), patches, s.KubeVersion)
	if err != nil {
		return nil, []finding.Finding{renderFailure(t, s, patches, err)}
	}
	// Another version's chart differs as a matter of course.
	if archived := t.ArchiveVersion(); archived == t.Version || archived.Major+archived.Minor == 0 {
		findings = append(findings, compareWithCatalog(t, s.Values.Filled(), m.Objects, s.KubeVersion)...)
	}
	return m, findings
}

func unreadable(patch release.Patch) bool {
	_, readable := Changes(patch.Patch)
	return !readable && !variables.Unknown(patch.Patch.Patch)
}

func fill(patches []release.Patch, set variables.Set) []release.Patch {
	patches = slices.Clone(patches)
	for i, patch := range patches {
		text, _ := set.Scalar(patch.Patch.Patch)
		patches[i].Patch.Patch = fmt.Sprint(text)
		if patch.Target != nil && set.Changes(patch.Target.Name+patch.Target.Namespace) {
			target := *patch.Target
			target.Name, _ = set.Text(target.Name)
			target.Namespace, _ = set.Text(target.Namespace)
			patches[i].Target = &target
		}
	}
	return patches
}

// setHooksAside parts the objects that the post-renderers see from those that they do not.
func (m *Manifest) setHooksAside(t *resolve.Target, objects []Object) (seen, bypassing []Object) {
	for _, object := range objects {
		isHook := Hook(object) != ""
		if isHook && t.Release.Routes.Hooks == release.HooksUnknown {
			m.Unpatched = append(m.Unpatched, object)
		}
		if isHook && t.Release.Routes.Hooks == release.HooksUnpatched {
			bypassing = append(bypassing, object)
		} else {
			seen = append(seen, object)
		}
	}
	return seen, bypassing
}

func helm(t *resolve.Target, tree values.Tree, kubeVersion string) ([]Object, error) {
	rendering := release.Rendering{Name: t.HelmName(), Namespace: t.Namespace(), KubeVersion: kubeVersion, Values: tree}
	return t.Archive.Render(rendering)
}

func fromChart(
	t *resolve.Target, tree values.Tree, patches []release.Patch, kubeVersion string,
) (*Manifest, []finding.Finding, error) {
	rendered, err := helm(t, tree, kubeVersion)
	if err != nil {
		return nil, nil, err
	}
	m := &Manifest{}
	objects, bypassing := m.setHooksAside(t, rendered)
	var findings []finding.Finding
	for _, patch := range patches {
		selected := func(object Object) bool { return patch.Target == nil || kustomize.Selects(*patch.Target, object) }
		if !slices.ContainsFunc(objects, selected) && !release.OurPatch(patch.Patch.Patch) {
			findings = append(findings, unmatched(patch, slices.ContainsFunc(bypassing, selected)))
		}
		objects, err = kustomize.ApplyPatch(objects, patch.Patch)
		if err != nil {
			return nil, nil, patchError{patch, err}
		}
	}
	m.Objects = slices.Concat(objects, bypassing)
	return m, findings, nil
}

func unmatched(patch release.Patch, onlyHooks bool) finding.Finding {
	if onlyHooks {
		const problem = "this patch does nothing, since it selects only hooks, and they are not post-rendered"
		return finding.New(schemas.CodePatchUnmatched, patch.At, problem).
			Do("delete it").Do("use a Flux that post-renders hooks")
	}
	const problem = "this patch does nothing, since its target selects none of the chart's objects"
	return finding.New(schemas.CodePatchUnmatched, patch.At, problem).Do("correct the target").Do("delete it")
}

// patchError is the failure of one post-render patch.
type patchError struct {
	patch release.Patch
	err   error
}

func (e patchError) Error() string {
	return "this post-render patch fails: " + e.err.Error()
}

// public is the patches with their passwords redacted.
func public(patches []release.Patch) []release.Patch {
	patches = slices.Clone(patches)
	for i, patch := range patches {
		renderer := schemas.PostRenderer{Kustomize: schemas.Kustomize{Patches: []schemas.Patch{patch.Patch}}}
		patches[i].Patch = redact.PostRenderers([]schemas.PostRenderer{renderer})[0].Kustomize.Patches[0]
	}
	return slices.DeleteFunc(patches, func(p release.Patch) bool { return p.Patch.Patch == values.Redacted })
}

func renderFailure(t *resolve.Target, s Subject, patches []release.Patch, failure error) finding.Finding {
	at := t.Release.At()
	var inPatch patchError
	if errors.As(failure, &inPatch) {
		at = inPatch.patch.At
	}
	// An error can quote any value, so it is shown only if the same step fails without the secrets.
	cause := "a password or a value from a Secret makes it fail, so Helm's message is withheld"
	_, _, err := fromChart(t, s.Copies.Hide(redact.Values(s.Public.Filled())), public(patches), s.KubeVersion)
	var again patchError
	_ = errors.As(err, &again)
	if err != nil && reflect.DeepEqual(again.patch.At, inPatch.patch.At) {
		cause = redact.Message(strings.Join(strings.Fields(err.Error()), " "))
	}
	if variables.AnyUnknown(s.Values.Filled()) {
		lead := fmt.Sprintf("the chart does not render (%.300s), and ", cause)
		return release.UnknownVariable("a value").Finding(schemas.CodeUnchecked, at, lead)
	}
	return finding.New(schemas.CodeRenderFailed, at, "the chart does not render: %.600s", cause).
		Do("correct the values or the post-renderers").Fix(finding.To(finding.GiveKubeVersion))
}
