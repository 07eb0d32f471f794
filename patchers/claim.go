package patchers

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

const unresolvedRemedy = "use cluster mode, or --ignore-values-from to write it inline all the same"

// claim picks the layer in which to write a key, or reports why none will do.
func (p *planner) claim(key schemas.Path) (layer int, ok bool) {
	owner := p.stack.Owner(p.composed, key)
	if p.heldByVariable(key) || !p.nothingHiddenSets(key, owner) || owner == values.Nobody && !p.noValuesFileSets(key) {
		return 0, false
	}
	if !slices.Contains(p.written, key.String()) {
		p.written = append(p.written, key.String())
	}
	switch {
	case owner == p.stack.Inline(), owner == p.overlay():
		return owner, true
	case p.release.ClusterMode():
		return p.claimOverlay(key, owner), true
	case owner == values.Nobody:
		return p.stack.Inline(), true
	}
	entry, at := p.stack[owner].Reference, atValuesFrom.Index(p.origins[owner].index)
	_, isString := p.stack[owner].Tree[entry.TargetPath].(string)
	switch {
	case entry.Kind == "Secret":
		p.findUnresolved(at, key, referenceName(entry)+" sets it, and patch writes to no Secret", unresolvedRemedy)
	case entry.TargetPath != "" && (!isString || len(p.stack[owner].Tree) > 1):
		p.findUnresolved(at, key, referenceName(entry)+" sets it through a targetPath", "move it to a whole values file, or set literal: true on a string")
	default:
		p.record.In[key.String()] = referenceName(entry)
		return owner, true
	}
	return 0, false
}

func (p *planner) claimOverlay(key schemas.Path, owner int) int {
	held := key
	// YAML in a string does not merge, so the overlay takes all of it.
	if whole, _ := p.composed[key[0]].(string); whole != "" && len(key) > 1 {
		held = key[:1]
		p.set(p.overlay(), held, whole)
	}
	// A targetPath can put a Secret's data inside another layer's list.
	if slices.ContainsFunc(p.stack, func(l values.Layer) bool {
		_, sets := l.Tree[key[0]]
		return sets && l.Reference.Kind == "Secret"
	}) && owner != values.Nobody {
		p.secret = append(p.secret, held)
	}
	return p.overlay()
}

// heldByVariable reports a list or map that is one ${VARIABLE}.
func (p *planner) heldByVariable(key schemas.Path) bool {
	for depth := 1; depth <= len(key); depth++ {
		value, _ := values.Get(p.composed, key[:depth])
		text, _ := value.(string)
		if !schemas.HasVariable(text) || key[0] == featuresKey {
			continue
		}
		if _, opens := values.Open(text); !opens {
			p.findInValues(key[:depth], schemas.CodeValuesFromUnresolved,
				"%s must be written, and Flux fills in %s from a variable; write it out, or use cluster mode", key, key[:depth])
			return true
		}
	}
	return false
}

func (p *planner) nothingHiddenSets(key schemas.Path, owner int) bool {
	free := true
	for _, hidden := range p.hidden {
		entry, at := p.release.Spec.ValuesFrom[hidden.index], atValuesFrom.Index(hidden.index)
		_, sets := hidden.tree[key[0]]
		if hidden.tree != nil && !sets || !values.CouldSet(entry, key, owner >= hidden.below) {
			continue
		}
		switch name := referenceName(entry); {
		case p.ignores(entry):
			if _, masks := values.Get(hidden.tree, key); masks {
				p.find(at, schemas.CodeValueIgnored, "what %s has in %s is masked by the patch; move it into the release, or use cluster mode", name, key)
			}
			if !slices.Contains(p.record.Ignored, name) {
				p.record.Ignored = append(p.record.Ignored, name)
			}
		case p.release.ClusterMode() && !p.Service:
			p.find(at, schemas.CodeValuesFromUnread, "%s is not among the inputs, so this result leaves it out; the service will read it", name)
		case hidden.obstacle != "":
			p.find(at, schemas.CodeValuesFromUnresolved, "%s must be written, but %s could set it, and %s, %s", key, name, hidden.obstacle, unresolvedRemedy)
			free = false
		default:
			p.findUnresolved(at, key, name+" could set it, and cannot be read", "pass the file that holds it, "+unresolvedRemedy)
			free = false
		}
	}
	return free
}

func (p *planner) findUnresolved(at, key schemas.Path, cause, remedy string) {
	p.find(at, schemas.CodeValuesFromUnresolved, "%s must be written, but %s; %s", key, cause, remedy)
}
