package write

import "github.com/farrier-io/farrier/patchers/internal/values"

// Repeat copies a key into the supplement, unless a layer as strong sets it. It
// needs no inverse, since the service makes the supplement anew for each plan.
type Repeat struct {
	Key string
	// Absent, if not nil, is written when no layer sets the key.
	Absent any
}

// Apply implements Edit.
func (e Repeat) Apply(d *Draft) {
	key, supplement := values.Key(e.Key), d.release.Supplement
	value, set := values.Get(d.Values.Typed, key)
	switch owner := d.Values.Owner(key); {
	case owner == values.Nobody && e.Absent != nil:
		d.Put(supplement, key, e.Absent)
	case set && owner != values.Nobody && owner < supplement:
		d.claimSupplement(key)
		if _, taken := values.Get(d.Values.Layers[supplement].Tree, key); !taken {
			d.Put(supplement, key, value)
		}
	}
}
