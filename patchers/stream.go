package patchers

// Outside Flux there are only rendered objects. They are read back into the
// values that would give them, so that the same rules decide.

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// stream is a chart's rendered objects while the rules work on them.
type stream struct {
	objects []Object
	product *catalog.Product
	// main and config are the indexes of the chart's first workload and of
	// rancher-config, or -1.
	main, config int
}

// DecideRendered is Decide for the objects that Helm has rendered. The chart's
// name may be empty. The plan has only Ours and Report; the objects come back as
// they should be, in the same order.
func DecideRendered(objects []Object, chart string, options Options) ([]Object, Plan) {
	s, found := newStream(objects, chart)
	if !found {
		return objects, Plan{}
	}
	p := newPlanner(Input{Release: s.release(), Options: options})
	p.rendered = true
	plan := Plan{Ours: p.identify()}
	if plan.Ours && p.read() {
		p.decide()
	}
	if p.workloads != nil && !p.failed() {
		s.carryOut(p)
	}
	// What concerns Flux or a place in a file does not hold here.
	p.report.Findings = slices.DeleteFunc(p.report.Findings, func(f schemas.Finding) bool { return f.Code == schemas.CodeHooksNeedFlux })
	for i := range p.report.Findings {
		p.report.Findings[i].Path = ""
	}
	p.report.Values, p.report.PostRenderers = map[string]any{}, []schemas.PostRenderer{}
	p.report.Changed = !reflect.DeepEqual(s.objects, objects)
	plan.Report = p.report
	return s.objects, plan
}

func newStream(objects []Object, chart string) (*stream, bool) {
	s := &stream{objects: slices.Clone(objects), product: catalog.Find(chart), main: -1}
	s.config = slices.IndexFunc(objects, func(o Object) bool {
		return o["kind"] == "ConfigMap" && text(o, "metadata", "name") == catalog.RancherConfig
	})
	for _, product := range catalog.Products() {
		if s.product != nil && s.product != product {
			continue
		}
		oldest, newest := product.Oldest(), product.Newest()
		firsts := []catalog.Workload{product.Workloads(oldest, oldest)[0], product.Workloads(newest, newest)[0]}
		if s.main = slices.IndexFunc(objects, func(o Object) bool { return workloadOf(product, firsts, o) >= 0 }); s.main >= 0 {
			s.product = product
			break
		}
	}
	return s, s.product != nil
}

var containerPath = podSpecPath("Deployment").Child("containers").Index(0)

// release is a HelmRelease that would render the objects.
func (s *stream) release() Object {
	var main Object
	if s.main >= 0 {
		main = s.objects[s.main]
	}
	image, _, _ := strings.Cut(text(main, containerPath.Child("image")...), "@")
	tag := image[strings.LastIndexByte(image, ':')+1:]
	tree := withField(nil, values.Key(s.product.ImageTags[0].Key), tag)

	builtIn := typedTolerations(s.product.Rows[0].BuiltIn)
	tree = withField(tree, values.Key(s.product.Lists[0].Key), asTyped(union(builtIn, renderedTolerations(main))[len(builtIn):]))
	for _, list := range s.product.Lists {
		if list.ConfigKey != "" && s.config >= 0 {
			tree = withField(tree, values.Key(list.Key)[:1], text(s.objects[s.config], "data", list.ConfigKey))
		}
	}
	if s.product.Features != nil {
		env := containerPath.Child("env").List(main)
		isFeatures := func(entry any) bool { return envName(entry) == featuresEnv }
		// Of two, the first came from the features value.
		if i := slices.IndexFunc(env, isFeatures); i >= 0 && slices.ContainsFunc(env[i+1:], isFeatures) {
			tree[featuresKey], env = envValue(env[i]), slices.Delete(slices.Clone(env), i, i+1)
		}
		tree[envKey] = env
	}
	chart := Object{"chart": s.product.Name, "sourceRef": Object{"name": catalog.Rancher}}
	chart["version"] = cmp.Or(chartLabelVersion(s.product, text(main, "metadata", "labels", "chart")), tag)
	if _, exact := catalog.ParseVersion(text(chart, "version")); !exact {
		chart["sourceRef"] = Object{"name": catalog.Rancher, "kind": "GitRepository"} // so that none is assumed
	}
	return Object{
		"metadata": Object{"name": cmp.Or(text(main, "metadata", "labels", "release"), s.product.Name)},
		"spec":     Object{"chart": Object{"spec": chart}, "values": tree},
	}
}

func (s *stream) carryOut(p *planner) {
	if s.main >= 0 && s.product.Features != nil {
		s.setEnv(p.composed)
	}
	for _, list := range p.lists() {
		if list.ConfigKey != "" && s.config >= 0 && slices.Contains(p.written, list.Key) {
			planned := p.composed[values.Key(list.Key)[0]]
			if _, isString := planned.(string); !isString {
				planned = yamldoc.Marshal(planned)
			}
			s.objects[s.config] = withField(s.objects[s.config], schemas.Path{"data", list.ConfigKey}, planned)
		}
	}
	for i, object := range s.objects {
		if !makesPods(object) || len(p.tolerations) == 0 {
			continue
		}
		if workloadOf(s.product, p.workloads, object) < 0 {
			p.findStranger(object)
			continue
		}
		s.objects[i] = withField(object, tolerationsPath(object), asTyped(union(renderedTolerations(object), p.tolerations)))
	}
	s.warnOfMissingHooks(p)
}

func (s *stream) setEnv(planned values.Tree) {
	env, _ := planned[envKey].([]any)
	if features := text(planned, featuresKey); features != "" {
		env = append(slices.Clone(env), Object{"name": featuresEnv, "value": features})
	}
	at := containerPath[:len(containerPath)-1]
	if containers := at.List(s.objects[s.main]); len(containers) > 0 {
		first, _ := containers[0].(Object)
		s.objects[s.main] = withField(s.objects[s.main], at, append([]any{withField(first, schemas.Path{"env"}, env)}, containers[1:]...))
	}
}

func (s *stream) warnOfMissingHooks(p *planner) {
	var hooks []string
	for _, w := range p.workloads {
		if w.Origin == catalog.Chart && w.Hook {
			hooks = append(hooks, w.Name)
		}
	}
	if len(hooks) > 0 && !slices.ContainsFunc(s.objects, func(o Object) bool { return hookOf(o) != "" }) {
		p.find(nil, schemas.CodeHooksMissing, "it was given no hooks, as under Helm 3, so nothing here reaches %s; "+
			"use Helm 4, or run farrier serve --pod-admission", sentence(hooks))
	}
}
