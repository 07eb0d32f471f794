package patchers

// A key is patched in the layer that sets it, so that no list kept elsewhere is
// masked. A key that no layer sets goes inline. In cluster mode, all that is not
// inline goes to the overlay.

import (
	"errors"
	"reflect"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// layers are a release's values while the rules work on them.
type layers struct {
	// given is how they came, and stack how they stand. Both end with the
	// overlay, then the inline values.
	given, stack values.Stack
	origins      []origin
	// composed is what Helm would get of stack, and present of given.
	composed, present values.Tree
	// hidden are the valuesFrom entries that are not in the stack.
	hidden []hiddenLayer
	// unreadFiles is the field that leads to the chart's valuesFiles, if they are not in it either.
	unreadFiles schemas.Path
	// secret are the overlay's keys that hold some of a Secret.
	secret  []schemas.Path
	written []string
}

// origin ties a layer to its valuesFrom entry. The index is -1 if it has none.
type origin struct {
	index  int
	parsed *yamldoc.Values
	// files is the field that leads to the chart's valuesFiles, if the layer is theirs.
	files schemas.Path
}

type hiddenLayer struct {
	index int
	// below is the first layer of the stack that is stronger.
	below int
	// tree is nil unless the entry was read, and then ignored.
	tree     values.Tree
	obstacle string
}

func (l *layers) overlay() int {
	return l.stack.Inline() - 1
}

// unread names some values that the stack lacks. It is empty if there are none.
func (p *planner) unread() string {
	switch {
	case len(p.hidden) > 0:
		return referenceName(p.release.Spec.ValuesFrom[p.hidden[0].index])
	case p.unreadFiles != nil:
		return "the chart's valuesFiles"
	}
	return ""
}

func (p *planner) readLayers() bool {
	p.readValuesFiles()
	for i := range p.release.Spec.ValuesFrom {
		p.readReference(i)
	}
	p.stack = append(p.stack, values.Layer{}, values.Layer{Tree: p.release.Spec.Values})
	p.origins = append(p.origins, origin{index: -1}, origin{index: -1})
	p.given = slices.Clone(p.stack)
	p.compose()
	p.present = p.composed
	return !p.failed()
}

func (p *planner) readReference(i int) {
	entry := p.release.Spec.ValuesFrom[i]
	var reference Reference
	if i < len(p.References) {
		reference = p.References[i]
	}
	if reference.State == Missing {
		if !entry.Optional {
			p.find(atValuesFrom.Index(i), schemas.CodeValuesFromUnresolved, "%s does not exist, so Flux will not install the release; "+
				"create it, or correct name and valuesKey", referenceName(entry))
		}
		return
	}
	layer, parsed, err := parseLayer(entry, reference.Data)
	switch {
	case reference.State == Unread:
		p.hidden = append(p.hidden, hiddenLayer{index: i, below: len(p.stack), obstacle: reference.Obstacle})
	case err != nil && schemas.HasVariable(string(reference.Data)):
		p.hidden = append(p.hidden, hiddenLayer{index: i, below: len(p.stack), obstacle: "cannot be read until Flux fills in its variables; write them out"})
	case err != nil:
		p.findUnreadable(i, err)
	case entry.Kind == "Secret" && p.ignores(entry):
		p.hidden = append(p.hidden, hiddenLayer{index: i, below: len(p.stack), tree: layer.Tree})
	default:
		p.stack, p.origins = append(p.stack, layer), append(p.origins, origin{index: i, parsed: parsed})
	}
}

func parseLayer(entry schemas.ValuesReference, data []byte) (values.Layer, *yamldoc.Values, error) {
	if entry.TargetPath != "" {
		layer, err := values.Targeted(entry, string(data))
		return layer, nil, err
	}
	parsed, err := yamldoc.ParseValues(data)
	if err != nil {
		return values.Layer{}, nil, err
	}
	return values.Layer{Reference: entry, Tree: parsed.Tree}, parsed, nil
}

func (p *planner) findUnreadable(i int, err error) {
	line, problem := 1, err.Error()+"; correct the path, or set literal: true"
	if syntax := (*yamldoc.Error)(nil); errors.As(err, &syntax) {
		line, problem = syntax.Line, syntax.Problem
		if p.release.Spec.ValuesFrom[i].Kind == "Secret" {
			problem = "not a valid YAML map; correct it" // the cause may name a key
		}
	}
	p.findInReference(i, line, schemas.CodeSchemaInvalid, problem)
}

// ignores says whether the user has chosen, now or earlier, to patch over the entry.
func (p *planner) ignores(entry schemas.ValuesReference) bool {
	return !p.release.ClusterMode() && (p.IgnoreValuesFrom || slices.Contains(p.earlier.Ignored, referenceName(entry)))
}

func (p *planner) compose() {
	composed, err := p.stack.Compose()
	if err != nil {
		p.find(atValuesFrom, schemas.CodeSchemaInvalid, "an entry clashes with the other values: %v; correct the path", err)
		return
	}
	p.composed = composed
}

// get is the effective value of a key.
func (p *planner) get(key string) any {
	value, _ := values.Get(p.composed, values.Key(key))
	return value
}

// put changes one layer of the stack.
func (p *planner) put(layer int, key schemas.Path, change func(values.Tree) (values.Tree, error)) {
	tree, err := change(p.stack[layer].Tree)
	changed := values.Layer{Reference: p.stack[layer].Reference, Tree: tree}
	if err == nil && changed.Reference.TargetPath != "" {
		text, _ := tree[changed.Reference.TargetPath].(string)
		changed, err = values.Retargeted(changed.Reference, text)
	}
	if err != nil {
		p.findInValues(key, schemas.CodeEditFailed, "%s cannot be written: %v; write it as a plain YAML map", key[0], err)
		return
	}
	p.stack[layer] = changed
	p.compose()
}

func (p *planner) set(layer int, key schemas.Path, value any) {
	p.put(layer, key, func(tree values.Tree) (values.Tree, error) { return values.Set(tree, key, value) })
}

func (p *planner) delete(layer int, key schemas.Path) {
	p.put(layer, key, func(tree values.Tree) (values.Tree, error) { return values.Delete(tree, key) })
}

// write makes the value the key's effective one, and records where it went.
func (p *planner) write(dotted string, value any) {
	key := values.Key(dotted)
	layer, ok := p.claim(key)
	if !ok {
		return
	}
	for depth := len(key); depth > 0; depth-- {
		if was, exists := values.Get(p.stack[layer].Tree, key[:depth]); exists {
			if values.IsEmpty(was) {
				p.record.Was[key[:depth].String()] = was
			}
			break
		}
	}
	p.set(layer, key, value)
	if !p.failed() && !reflect.DeepEqual(p.get(dotted), value) {
		p.findUnresolved(atValuesFrom, key, "a targetPath changes it afterwards", "move that value out of the targetPath")
	}
}

// erase makes a string key count as absent.
func (p *planner) erase(dotted string) {
	key := values.Key(dotted)
	layer, ok := p.claim(key)
	if !ok {
		return
	}
	if _, exists := values.Get(p.stack[layer].Tree, key); exists {
		p.delete(layer, key)
	}
	if !values.IsEmpty(p.get(dotted)) { // a weaker layer shows through
		p.set(layer, key, "")
	}
}
