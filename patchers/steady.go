package patchers

// Flux reads a changed ConfigMap or Secret before the service can. So the
// overlay repeats each key that the plan rests on, even one that needs no
// change: until the next plan, Flux composes this one whole.

import "github.com/farrier-io/farrier/patchers/internal/values"

func (p *planner) keepSteady() {
	if !p.Service || len(p.release.Spec.ValuesFrom) == 0 {
		return
	}
	// The release's own list feeds every other, so its absence counts too.
	own := p.product.Lists[0]
	if key := values.Key(own.Key); p.stack.Owner(p.composed, key) == values.Nobody && p.unreadFiles == nil {
		p.set(p.overlay(), key, asTyped(typedTolerations(own.Default)))
	}
	for _, list := range p.readLists() {
		p.repeatInOverlay(list.Key)
	}
	if p.product.Features != nil {
		p.repeatInOverlay(featuresKey)
		p.repeatInOverlay(envKey)
	}
}

func (p *planner) repeatInOverlay(dotted string) {
	key := values.Key(dotted)
	value, set := values.Get(p.composed, key)
	owner := p.stack.Owner(p.composed, key)
	if !set || owner == values.Nobody || owner >= p.overlay() {
		return
	}
	layer := p.claimOverlay(key, owner)
	if _, held := values.Get(p.stack[layer].Tree, key); !held {
		p.set(layer, key, value)
	}
}
