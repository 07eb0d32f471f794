package patchers

// Tolerations are the release's own, then the profile's. They are appended to
// each list that a value feeds in that version, as typed and without repeats.

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// toleration is one list item, both as typed and as understood.
type toleration struct {
	schemas.Toleration
	typed any
	// id is the same for tolerations that mean the same. Records store it.
	id string
}

func tolerationOf(item any) toleration {
	fields, _ := item.(Object)
	t := toleration{typed: item}
	t.Key, t.Operator, t.Value, t.Effect = text(fields, "key"), text(fields, "operator"), text(fields, "value"), text(fields, "effect")
	seconds := fields["tolerationSeconds"]
	if number, isInteger := seconds.(int64); isInteger {
		t.TolerationSeconds = &number
	}
	meaning, _ := json.Marshal([]any{t.Key, cmp.Or(t.Operator, "Equal"), t.Value, t.Effect, seconds})
	if fields == nil { // a ${VARIABLE}
		meaning, _ = json.Marshal(item)
	}
	t.id = fmt.Sprintf("%.4x", sha256.Sum256(meaning))
	return t
}

func tolerationsOf(value any) []toleration {
	items, _ := value.([]any)
	list := make([]toleration, len(items))
	for i, item := range items {
		list[i] = tolerationOf(item)
	}
	return list
}

func typedTolerations(list []schemas.Toleration) []toleration {
	return tolerationsOf(asTree(list))
}

func asTyped(list []toleration) []any {
	items := make([]any, len(list))
	for i, t := range list {
		items[i] = t.typed
	}
	return items
}

// union is the first list, followed by what the others add to it.
func union(first []toleration, others ...[]toleration) []toleration {
	all, seen := slices.Clone(first), map[string]bool{}
	for _, t := range first {
		seen[t.id] = true
	}
	for _, t := range slices.Concat(others...) {
		if !seen[t.id] {
			all, seen[t.id] = append(all, t), true
		}
	}
	return all
}

// lists are the product's lists that reach a workload in this version.
func (p *planner) lists() []catalog.List {
	return slices.DeleteFunc(slices.Clone(p.product.Lists), func(list catalog.List) bool {
		return !slices.ContainsFunc(p.workloads, func(w catalog.Workload) bool { return w.Value == list.Key })
	})
}

// readLists are those that Farrier reads: the release's own list too.
func (p *planner) readLists() []catalog.List {
	own, fed := p.product.Lists[0], p.lists()
	if len(fed) > 0 && fed[0].Key == own.Key {
		return fed
	}
	return append([]catalog.List{own}, fed...)
}

func (p *planner) setTolerations() {
	if slices.ContainsFunc(p.readLists(), func(list catalog.List) bool { return p.invalid(list.Key) }) {
		return
	}
	own := p.product.Lists[0].Key
	if _, isVariable := p.get(own).(string); isVariable {
		p.findInValues(values.Key(own), schemas.CodeVariableUnchecked,
			"%s is a ${...} variable, so its tolerations reach no other pod; write them out, or use cluster mode", own)
	}
	p.refuseCordonTolerations()
	p.tolerations = union(nil, tolerationsOf(p.get(own)), typedTolerations(p.profile.Tolerations))
	var copyOff []string
	for _, list := range p.lists() {
		wasSet := p.get(list.Key) != nil
		p.extend(list)
		p.emptyIfRemembered(list)
		if !wasSet && p.get(list.Key) != nil && slices.ContainsFunc(p.workloads, func(w catalog.Workload) bool {
			return w.Value == list.Key && w.TaintCopy == catalog.CopyUnlessSet
		}) {
			copyOff = append(copyOff, list.Key)
		}
	}
	if len(copyOff) > 0 && !p.failed() {
		p.find(atValues, schemas.CodeTaintCopyOff, "with %s set, Rancher stops copying the control-plane nodes' taints there; "+
			"if those pods run on the control plane, put its taints in the profile", sentence(copyOff))
	}
}

// effective is the list that the chart sees at a key.
func effective(list catalog.List, tree values.Tree) (tolerations []toleration, isDefault bool) {
	value, set := values.Get(tree, values.Key(list.Key))
	if !set {
		return typedTolerations(list.Default), true
	}
	return tolerationsOf(value), false
}

func (p *planner) extend(list catalog.List) {
	base, isDefault := effective(list, p.composed)
	extended := union(base, p.tolerations)
	if len(extended) == len(base) {
		return
	}
	added := extended
	if !isDefault { // a default that is written out is Farrier's too
		added = extended[len(base):]
	}
	id := func(t toleration) string { return t.id }
	ids := make([]string, len(added))
	for i, t := range added {
		ids[i] = t.id
	}
	present, _ := effective(list, p.present)
	p.record.Set[list.Key] = ids
	p.write(list.Key, asTyped(keepOrder(extended, present, ids, id)))
}

// emptyIfRemembered writes [] where a list that Farrier gave would otherwise
// vanish, since Rancher would go on using it.
func (p *planner) emptyIfRemembered(list catalog.List) {
	_, gave := p.earlier.Set[list.Key]
	_, isList := p.get(list.Key).([]any)
	if list.ConfigKey == "" || isList || !gave && !slices.Contains(p.Remembered, list.Key) {
		return
	}
	if p.Remove {
		layer, _ := p.recorded(list.Key)
		p.set(layer, values.Key(list.Key), []any{})
		p.find(atValues, schemas.CodeListEmptied, "%s is now [], or Rancher would keep the old list, and it copies no control-plane taints while that is set; "+
			"if those pods run on the control plane, list its taints there", list.Key)
		return
	}
	p.record.Set[list.Key] = []string{}
	p.write(list.Key, []any{})
}

func (p *planner) refuseCordonTolerations() {
	if p.profile.Drain.AllowCordonTolerations {
		return
	}
	const problem = "tolerates a cordon, so its pods return to a node that is being drained; " +
		"name the key of your own taint, or set drain.allowCordonTolerations in the profile"
	for _, list := range p.readLists() {
		for i, t := range tolerationsOf(p.get(list.Key)) {
			if _, isMap := t.typed.(Object); isMap && scheduling.ToleratesCordon(t.Core()) {
				at := values.Key(list.Key).Index(i)
				p.findInValues(at, schemas.CodeTolerationUnsafe, "%s %s", at, problem)
			}
		}
	}
	for i, t := range p.profile.Tolerations {
		if scheduling.ToleratesCordon(t.Core()) {
			p.find(atPin, schemas.CodeTolerationUnsafe, "in profile %s, spec.tolerations[%d] %s", p.pin.Name, i, problem)
		}
	}
}
