package yamldoc

import (
	"maps"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"
)

// member is an entry of a mapping or an item of a sequence, and its fate.
type member struct {
	key, value *yaml.Node // an item has no key
	index      int        // of an item
	have, want any
	drop       bool
	// before holds the new items that go in front of it.
	before []any
}

// additions are the new entries or items that go after the last member.
type additions struct {
	fields map[string]any
	items  []any
}

func (e *editor) syncMapping(node *yaml.Node, have, want map[string]any, at slot) bool {
	members := make([]member, len(node.Content)/2)
	added := map[string]any{}
	merge := -1
	seen := make(map[string]bool, len(members))
	for i := range slices.Backward(members) {
		key := node.Content[2*i]
		members[i] = member{key: key, value: node.Content[2*i+1]}
		if isMerge(key) {
			merge = i
			continue
		}
		value, wanted := want[key.Value]
		members[i].have, members[i].want, members[i].drop = have[key.Value], value, !wanted
		if seen[key.Value] {
			// The last of a repeated key counts. This one stays as it is, or goes with it.
			members[i].have = e.decoded(members[i].value)
			members[i].want = members[i].have
		}
		seen[key.Value] = true
	}
	for key, value := range want {
		if !seen[key] {
			added[key] = value
		}
	}
	if merge >= 0 {
		e.keepMerge(&members[merge], members, want, added)
	}
	return e.syncMembers(node, members, additions{fields: added}, at)
}

// decoder reads again what has been read once, and so is within the limits.
func (e *editor) decoder() *decoder {
	return &decoder{helm: e.helm, budget: math.MaxInt}
}

func (e *editor) decoded(node *yaml.Node) any {
	value, _ := e.decoder().value(node, 0)
	return value
}

// keepMerge leaves a << as it is, with changed keys set beside it. It goes only
// when it brings a key that is not wanted. A key that changes back to what it brings goes.
func (e *editor) keepMerge(merge *member, members []member, want, added map[string]any) {
	merged := map[string]any{}
	_ = e.decoder().merge(merged, merge.value, 0)
	merge.have = e.decoded(merge.value)
	merge.want = merge.have
	for key := range merged {
		if _, wanted := want[key]; !wanted {
			merge.drop = true
			return
		}
	}
	maps.DeleteFunc(added, func(key string, value any) bool {
		brought, is := merged[key]
		return is && Equal(brought, value)
	})
	for i, m := range members {
		if brought, is := merged[m.key.Value]; is && Equal(brought, m.want) && !Equal(m.have, m.want) {
			members[i].drop = true
		}
	}
}

func (e *editor) syncSequence(node *yaml.Node, have, want []any, at slot) bool {
	members := make([]member, len(have))
	next := 0 // the first wanted item without a place
	for i, j := range align(have, want) {
		members[i] = member{value: node.Content[i], index: i, have: have[i], drop: j < 0}
		if j >= 0 {
			members[i].want, members[i].before, next = want[j], want[next:j], j+1
		}
	}
	return e.syncMembers(node, members, additions{items: want[next:]}, at)
}

// align says which wanted item each existing item becomes, or -1. Equal items
// pair up first. One that is left is edited into a new item in its place.
func align(have, want []any) []int {
	const lookAhead = 64 // keeps long lists linear
	pairs := make([]int, len(have))
	taken := make([]bool, len(want))
	next := 0
	for i, item := range have {
		window := want[next:min(next+lookAhead, len(want))]
		if pairs[i] = slices.IndexFunc(window, func(w any) bool { return Equal(item, w) }); pairs[i] >= 0 {
			pairs[i] += next
			taken[pairs[i]], next = true, pairs[i]+1
		}
	}
	next = 0
	for i := range have {
		if pairs[i] < 0 && next < len(want) && !taken[next] {
			pairs[i] = next
		}
		next = max(next, pairs[i]+1)
	}
	return pairs
}

// syncMembers is false, and has done nothing, when the collection must be
// written anew.
func (e *editor) syncMembers(node *yaml.Node, members []member, add additions, at slot) bool {
	adds := len(add.fields)+len(add.items) > 0
	if !slices.ContainsFunc(members, func(m member) bool { return !m.drop }) {
		return len(members) == 0 && !adds
	}
	if at.flow || node.Style&yaml.FlowStyle != 0 {
		// The pair in [a: b] needs braces to hold a second key.
		if adds && !e.bracketed(node) {
			e.splice(e.start(node), e.start(node), "{")
			defer e.splice(e.end(node), e.end(node), "}")
		}
		e.syncFlow(members, add)
		return true
	}
	// In "- a: 1" the first member shares its line with its parent.
	if first := members[0]; (first.drop || len(first.before) > 0) && !e.startsLine(e.memberStart(node, members, 0)) {
		return false
	}
	e.syncBlock(node, members, add)
	return true
}

func (m member) nodes() []*yaml.Node {
	if m.key == nil {
		return []*yaml.Node{m.value}
	}
	return []*yaml.Node{m.key, m.value}
}

func (e *editor) syncMember(m member, at slot) {
	if m.key != nil && m.key.Anchor != "" {
		// An alias reads the key as a value, which need not be a string.
		e.anchors[m.key] = e.decoded(m.key)
	}
	if e.lost != nil {
		e.lost.path = append(e.lost.path, m.step())
		defer func() { e.lost.path = e.lost.path[:len(e.lost.path)-1] }()
	}
	e.sync(m.value, m.have, m.want, at)
}

func (e *editor) delete(m member, members []member, cut splice) {
	e.noteDeletion(m, members, cut)
	e.splices = append(e.splices, cut)
}
