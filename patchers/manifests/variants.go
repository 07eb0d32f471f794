package manifests

// A variant is a patched release on its way up through the kustomizations that
// build it. Any of them may be what Flux applies, so each is judged.

import (
	"maps"
	"path"
	"reflect"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// trial is what the variants of one release share.
type trial struct {
	*repository
	base     *release
	visited  map[*object]bool
	findings []schemas.Finding
}

type variant struct {
	*trial
	// guessed says that the overlay may not be meant for this release.
	guessed bool
	chain   []*object
	applied []overlay
	// release is the patched one, and given the one in the file, both as the
	// overlays leave them.
	release, given, source patchers.Object
	// defined has the definitions of each valuesFrom entry, by kind, name and key.
	defined map[[3]string][]definition

	judged  []patchers.Input
	verdict schemas.Finding
}

func (r *repository) tryOverlays(releases []*release) {
	for _, base := range releases {
		if base.Report.Profile.Digest == "" || text(base.Release, "metadata", "annotations", schemas.ManagedAnnotation) == "" {
			continue
		}
		t := &trial{repository: r, base: base, visited: map[*object]bool{}}
		v := variant{trial: t, release: base.Release, given: base.object.value, source: base.input.Source, judged: []patchers.Input{base.patched()}}
		v.climb(path.Clean(base.object.file.Path))
		v.guessed = true
		for _, k := range r.kustomizations {
			if appliesAnywhere(k) && !t.visited[k] && len(r.overlays[k]) > 0 {
				v.through(k)
			}
		}
		for _, finding := range distinct(t.findings) {
			if finding.Severity == schemas.SeverityError {
				base.holdBack(finding)
			} else {
				base.Report.Findings = append(base.Report.Findings, finding)
			}
		}
	}
}

// patched is the release's input once its plan is carried out.
func (r *release) patched() patchers.Input {
	in := r.input
	in.Release, in.References, in.Locate, in.Check = r.Release, slices.Clone(in.References), nil, nil
	for i, data := range r.References {
		in.References[i].Data = data
	}
	return in
}

func (v variant) climb(from string) {
	for _, k := range v.includers[from] {
		if !v.visited[k] {
			v.through(k).climb(path.Dir(k.file.Path))
		}
	}
}

// through is the variant that a kustomization builds. What is wrong with it is
// reported at the overlay that made it so.
func (v variant) through(kustomization *object) variant {
	v.chain, v.applied = slices.Clone(v.chain), slices.Clone(v.applied)
	v.enter(kustomization)
	if v.verdict.Code != "" {
		v.findings = append(v.findings, v.verdict)
	}
	return v
}

func (v *variant) enter(k *object) {
	v.visited[k], v.chain, v.defined = true, append(v.chain, k), map[[3]string][]definition{}
	v.judge(overlay{owner: k, at: schemas.Path{"resources"}}) // they may define an entry
	for _, folder := range k.list("components") {
		for _, component := range v.kustomizationIn(k.beside(text(folder))) {
			if !slices.Contains(v.chain, component) {
				v.enter(component)
			}
		}
	}
	for _, o := range v.overlays[k] {
		v.apply(o)
		v.judge(o)
	}
}

func (v *variant) apply(o overlay) {
	release, fails := o.apply(v.release, v.chain)
	given, failed := o.apply(v.given, v.chain)
	if problem := v.clash(o, fails, failed); problem != "" {
		v.findings = append(v.findings, o.owner.finding(o.at, schemas.CodeOverlayOverrides.Finding("%s", problem)))
		release = v.release
	}
	v.release, v.given, v.applied = release, given, append(v.applied, o)
	v.source, _ = o.apply(v.source, v.chain)
	for found := range maps.Values(v.defined) {
		v.override(found, o)
	}
}

func (v *variant) override(found []definition, o overlay) {
	for i, d := range found {
		if g := o.generator; g == nil {
			if object, _ := o.apply(d.value, v.chain); !reflect.DeepEqual(object, d.value) {
				found[i] = d.reading(object)
			}
		} else if g.decides(d.key) && selects(schemas.Target{Kind: g.kind, Name: text(g.entry, "name")}, d.value, v.chain) {
			found[i] = v.edited(g.provide(v.repository, d.key))
		}
	}
}

// edited is the definition once the base's plan is carried out.
func (v *variant) edited(d definition) definition {
	for i, data := range v.base.References {
		if d.source != nil && d.source.id() == v.base.sources[i].id() {
			return d.holding(data)
		}
	}
	return d
}

func (v *variant) definitionsOf(entry any) []definition {
	name := [3]string{text(entry, "kind"), text(entry, "name"), keyOf(entry)}
	if v.defined[name] == nil {
		found := v.lookUp(entry)
		for i, d := range found {
			found[i] = v.edited(d)
		}
		for _, o := range v.applied {
			v.override(found, o)
		}
		v.defined[name] = found
	}
	return v.defined[name]
}

// lookUp prefers a definition that is built with the release to a near one.
func (v *variant) lookUp(entry any) []definition {
	base := v.base.object
	i := slices.IndexFunc(base.list(atValuesFrom...), func(e any) bool { return reflect.DeepEqual(e, entry) })
	if i >= 0 && v.base.input.References[i].State == patchers.Unread && len(v.resolve(base, entry)) > 1 {
		return []definition{{}} // the base's plan has answered for its rivals
	}
	for _, k := range v.chain {
		built := slices.DeleteFunc(v.providers(entry), func(p provider) bool {
			path, _ := p.place()
			return !v.builds(k, path)
		})
		namespace := base.namespace()
		if k.text("namespace") != "" {
			namespace = "" // it moves them all into one
		}
		if found := nearest(base, namespace, built, provider.place); len(found) > 0 {
			return v.definitions(found, entry)
		}
	}
	if i >= 0 {
		return v.resolve(base, entry)[:1]
	}
	return v.resolve(&object{file: v.chain[len(v.chain)-1].file, value: v.release}, entry)
}

// inputs has one for the variant, and one more for each rival definition.
func (v *variant) inputs() []patchers.Input {
	in := v.base.patched()
	in.Release, in.Source, in.References = v.release, v.source, nil
	entries := atValuesFrom.List(v.release)
	for _, entry := range entries {
		in.References = append(in.References, v.definitionsOf(entry)[0].Reference)
	}
	all := []patchers.Input{in}
	for i, entry := range entries {
		for _, rival := range v.definitionsOf(entry)[1:] {
			all = append(all, withReference(in, i, rival.Reference))
		}
	}
	return all
}

// judge blames the overlay if the verdict changes with it.
func (v *variant) judge(o overlay) {
	inputs := v.inputs()
	if slices.EqualFunc(inputs, v.judged, planAlike) {
		return
	}
	var worst schemas.Finding
	for _, in := range inputs {
		if f := v.base.verdictOn(in, v.guessed); worst.Code == "" || f.Severity == schemas.SeverityError {
			worst = f
		}
	}
	if v.judged = inputs; worst.Message != v.verdict.Message {
		v.verdict = o.owner.finding(o.at, worst)
	}
}
