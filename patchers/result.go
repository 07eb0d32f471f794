package patchers

import (
	"encoding/json"
	"errors"
	"reflect"

	"github.com/farrier-io/farrier/patchers/internal/redact"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// unchanged is the plan that leaves the release as it came.
func (p *planner) unchanged() Plan {
	if p.given != nil {
		p.report.Values = p.shown(p.given)
	}
	p.report.PostRenderers = append(p.report.PostRenderers, p.release.Spec.PostRenderers...)
	return Plan{Ours: true, Report: p.report, Release: p.Release}
}

// finish turns the layers as they stand into a plan.
func (p *planner) finish() Plan {
	p.keepEmbeddedText()
	plan := Plan{Ours: true, Release: p.Release, References: p.changedReferences(), Written: p.written}
	if p.failed() {
		return p.unchanged()
	}
	renderers := p.postRenderers()
	patched := withField(withField(p.Release, atValues, p.stack[p.stack.Inline()].Tree), atPostRenderers, renderers)
	switch {
	case p.Remove:
		plan.Release = withField(withField(patched, atPin, nil), atManaged, nil)
	case p.Service:
		plan.Release, plan.Overlay = patched, p.stack[p.overlay()].Tree
	case p.release.ClusterMode():
		plan.Release = withField(p.Release, atPin, p.pin.String())
		p.find(schemas.Path{"metadata", "labels", schemas.EnabledLabel}, schemas.CodeClusterMode,
			"the service patches this release, so Git holds only its pin; the report shows it as the service would leave it")
	default:
		plan.Release = withField(withField(patched, atPin, p.pin.String()), atManaged, p.record.String())
	}
	p.report.Changed = len(plan.References) > 0 || !reflect.DeepEqual(plan.Release, p.Release)
	p.report.Values = p.shown(p.stack)
	if len(renderers) > 0 {
		encoded, _ := json.Marshal(renderers)
		_ = json.Unmarshal(encoded, &p.report.PostRenderers) // validated already
	}
	plan.Report = p.report
	return plan
}

// keepEmbeddedText edits YAML in a string once, from the text that came, since
// taking a key out and putting it back would move it.
func (p *planner) keepEmbeddedText() {
	for i, layer := range p.stack {
		for key, value := range layer.Tree {
			before, _ := p.given[i].Tree[key].(string)
			after, _ := value.(string)
			if before == "" || after == "" || before == after || key == featuresKey {
				continue
			}
			tree, _ := values.Open(after)
			if text, err := values.Retype(before, tree); err == nil {
				p.set(i, schemas.Path{key}, text)
			}
		}
	}
}

func (p *planner) changedReferences() map[int][]byte {
	changed := map[int][]byte{}
	for i, layer := range p.stack[:p.overlay()] {
		origin := p.origins[i]
		if reflect.DeepEqual(layer.Tree, p.given[i].Tree) {
			continue
		}
		data := []byte(layer.Text)
		if origin.parsed != nil {
			edited, err := origin.parsed.Edit(layer.Tree)
			if refusal := (*yamldoc.Error)(nil); errors.As(err, &refusal) {
				p.findInReference(origin.index, refusal.Line, schemas.CodeEditFailed, refusal.Problem)
			}
			data = edited
		}
		changed[origin.index] = data
	}
	return changed
}

// shown is the effective values, fit for a report.
func (p *planner) shown(stack values.Stack) values.Tree {
	stack = stack.WithoutSecrets()
	overlay := &stack[p.overlay()].Tree
	for _, key := range p.secret {
		if value, set := key.In(*overlay); set {
			*overlay = withField(*overlay, key, values.Redact(value))
		}
	}
	tree, err := stack.Compose()
	if err != nil {
		return values.Tree{}
	}
	return redact.Values(tree)
}
