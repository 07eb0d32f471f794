package scheduling

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	operator "k8s.io/apimachinery/pkg/selection"
)

// AnyNamespace stands for every namespace in Selectors.Add.
const AnyNamespace = "*"

// Selectors finds the label selectors that match a pod, without trying them all.
// The zero Selectors is empty and ready for use.
type Selectors[T any] struct {
	buckets map[bucket][]selectorEntry[T]
}

// bucket files a selector under a label that it requires, or under none.
type bucket struct{ namespace, key, value string }

type selectorEntry[T any] struct {
	selector labels.Selector
	item     T
}

// Add files an item under its selector.
func (s *Selectors[T]) Add(namespace string, selector labels.Selector, item T) {
	if s.buckets == nil {
		s.buckets = map[bucket][]selectorEntry[T]{}
	}
	for _, b := range s.emptiest(namespace, selector) {
		s.buckets[b] = append(s.buckets[b], selectorEntry[T]{selector, item})
	}
}

// emptiest avoids a label that many selectors share, such as that of their chart.
func (s *Selectors[T]) emptiest(namespace string, selector labels.Selector) []bucket {
	best, fewest := []bucket{{namespace: namespace}}, -1
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		if r.Operator() != operator.Equals && r.Operator() != operator.In {
			continue
		}
		var buckets []bucket
		filed := 0
		for value := range r.Values() {
			buckets = append(buckets, bucket{namespace, r.Key(), value})
			filed += len(s.buckets[bucket{namespace, r.Key(), value}])
		}
		if fewest < 0 || filed < fewest {
			best, fewest = buckets, filed
		}
	}
	return best
}

// Matching lists, in no order, the items whose selectors match a pod.
func (s *Selectors[T]) Matching(namespace string, set labels.Set) []T {
	var items []T
	try := func(b bucket) {
		for _, entry := range s.buckets[b] {
			if entry.selector.Matches(set) {
				items = append(items, entry.item)
			}
		}
	}
	for _, scope := range slices.Compact([]string{namespace, AnyNamespace}) {
		try(bucket{namespace: scope})
		for key, value := range set {
			try(bucket{scope, key, value})
		}
	}
	return items
}
