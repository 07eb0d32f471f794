package patchers

// A check judges a Git-mode release as it stands, and a cluster-mode release as
// the service would leave it. With the chart at hand its render is the truth.
// Without, the catalog answers.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/kustomize"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// subject is the state of a release that is judged.
type subject struct {
	values values.Tree
	// shown are the values with all that may be secret redacted.
	shown     values.Tree
	renderers []schemas.PostRenderer
}

func (p *planner) check(plan Plan) {
	judged := subject{p.present, p.shown(p.given), p.release.Spec.PostRenderers}
	if p.release.ClusterMode() && !p.failed() {
		judged = subject{p.composed, plan.Report.Values, plan.Report.PostRenderers}
	} else if plan.Report.Changed {
		remedy := "farrier patch -w"
		if p.Profile != nil {
			remedy += " with this --profile"
		}
		p.find(atPin, schemas.CodeOutOfDate, "the release is not as profile %s would have it; run %s, and commit the result", p.pin.Name, remedy)
	}
	judged.values, judged.shown = withVariablesFilled(judged.values), withVariablesFilled(judged.shown)
	nodes, _ := p.Check.nodes()
	if len(p.faulty) > 0 || p.Chart == nil && len(nodes) == 0 {
		return
	}
	if objects, ok := p.objects(judged); ok && len(nodes) > 0 {
		p.giveVerdicts(judged.values, objects, nodes)
	}
}

func (p *planner) releaseName() string {
	name := p.release.Metadata.Name
	if target := p.release.Spec.TargetNamespace; target != "" {
		name = target + "-" + name
	}
	name, _ = withDefaults(cmp.Or(p.release.Spec.ReleaseName, name))
	return name
}

// releaseNamespace falls back on the product's usual one, since kustomize may set it.
func (p *planner) releaseNamespace() string {
	namespace, _ := withDefaults(cmp.Or(p.release.Spec.TargetNamespace, p.release.Metadata.Namespace))
	if namespace == "" || schemas.HasVariable(namespace) {
		return p.product.Namespace
	}
	return namespace
}

// objects is what Flux would apply of the chart's own workloads.
func (p *planner) objects(judged subject) ([]Object, bool) {
	if p.Chart == nil {
		return p.predictObjects(judged), true
	}
	objects, err := p.render(judged.values, judged.renderers)
	if err == nil {
		p.refuseRepeatedEnv(objects)
		// Another version's chart differs as a matter of course.
		if held, has := p.heldVersion(); !has || held.String() == p.report.Version {
			p.compareWithCatalog(judged.values)
		}
		return objects, true
	}
	// A template's error can quote any value, so only one without secrets is shown.
	cause := "a password or a value from a Secret makes it fail, so Helm's message is withheld"
	if _, err := p.render(judged.shown, judged.renderers); err != nil {
		cause = strings.Join(strings.Fields(err.Error()), " ")
	}
	p.find(atValues, schemas.CodeRenderFailed, "the chart does not render: %.600s; correct the values, the post-renderers or --kube-version", cause)
	return nil, false
}

// refuseRepeatedEnv catches a post-renderer that sets what the values do.
func (p *planner) refuseRepeatedEnv(objects []Object) {
	for _, object := range objects {
		env := containerPath.Child("env").List(object)
		for _, name := range p.ownEnv() {
			if len(slices.DeleteFunc(slices.Clone(env), func(entry any) bool { return envName(entry) != name })) > 1 {
				p.find(atValues, schemas.CodeFeaturesInvalid, "%s is rendered with %s twice, which fails the upgrade; set it only in the values, and run farrier patch -w",
					text(object, "metadata", "name"), name)
			}
		}
	}
}

func (p *planner) render(tree values.Tree, renderers []schemas.PostRenderer) ([]Object, error) {
	objects, err := p.Chart.Render(Rendering{Name: p.releaseName(), Namespace: p.releaseNamespace(), KubeVersion: p.Check.KubeVersion, Values: tree})
	if err != nil {
		return nil, err
	}
	objects, unseen := p.splitHooks(objects)
	for _, renderer := range renderers {
		if objects, err = kustomize.Apply(objects, renderer.Kustomize); err != nil {
			return nil, fmt.Errorf("a post-renderer fails: %w", err)
		}
	}
	return append(objects, unseen...), nil
}

// splitHooks sets apart the objects that Flux keeps from the post-renderers.
func (p *planner) splitHooks(objects []Object) (seen, unseen []Object) {
	if rendered, _ := p.postRendersHooks(); rendered {
		return objects, nil
	}
	for _, object := range objects {
		if hookOf(object) == "" {
			seen = append(seen, object)
		} else {
			unseen = append(unseen, object)
		}
	}
	return seen, unseen
}

func (p *planner) predictObjects(judged subject) []Object {
	var objects []Object
	for _, w := range p.workloads {
		if w.Origin == catalog.Chart && !disabled(w, judged.values) {
			objects = append(objects, p.skeleton(w, p.fed(w, judged.values)))
		}
	}
	objects, unseen := p.splitHooks(objects)
	for _, renderer := range judged.renderers {
		for _, patch := range renderer.Kustomize.Patches {
			if !strings.Contains(patch.Patch, "tolerations") {
				continue
			}
			// A patch may need more of an object than a skeleton has.
			if patched, err := kustomize.Apply(objects, schemas.Kustomize{Patches: []schemas.Patch{patch}}); err == nil {
				objects = patched
			}
		}
	}
	return append(objects, unseen...)
}

// fed is what the catalog says a workload gets of itself and of the values.
func (p *planner) fed(w catalog.Workload, tree values.Tree) []toleration {
	tolerations := typedTolerations(w.BuiltIn)
	for _, list := range p.product.Lists {
		if list.Key == w.Value {
			given, _ := effective(list, tree)
			tolerations = append(tolerations, given...)
		}
	}
	return tolerations
}
