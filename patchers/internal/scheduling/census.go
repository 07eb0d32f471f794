package scheduling

import (
	"math"
	"slices"
)

// census keeps count of a term's pods in some domains, as pods move and nodes are
// cordoned. Counting them anew for each pod would take the square of the cluster's size.
type census struct {
	term    *term
	domains *domains
	// skipsCordoned says that a cordoned node does not count. By default it does,
	// and its emptiness can then keep a pod off every other node.
	skipsCordoned bool
	// counts holds the pods of each domain, and frequency the domains with so many. Neither has zeros.
	counts    map[string]int
	frequency map[int]int
}

// censusIn must be called before any pod is bound.
func (t *term) censusIn(d *domains, skipsCordoned bool) *census {
	same := func(c *census) bool { return c.domains == d && c.skipsCordoned == skipsCordoned }
	if i := slices.IndexFunc(t.censuses, same); i >= 0 {
		return t.censuses[i]
	}
	c := &census{t, d, skipsCordoned, map[string]int{}, map[int]int{}}
	t.censuses = append(t.censuses, c)
	return c
}

func (c *census) count(n *Node, change int) {
	domain, has := c.domains.of[n]
	if !has || n.cordoned && c.skipsCordoned {
		return
	}
	add(c.frequency, c.counts[domain], -1)
	add(c.counts, domain, change)
	add(c.frequency, c.counts[domain], 1)
	delete(c.frequency, 0)
}

// size is the number of domains that count.
func (c *census) size() int {
	if c.skipsCordoned {
		return len(c.domains.open)
	}
	return len(c.domains.all)
}

// lowest returns the two lowest counts of any domains.
func (c *census) lowest() [2]int {
	lowest := [2]int{math.MaxInt32, math.MaxInt32}
	note := func(count, domains int) {
		for range min(domains, 2) {
			lowest = [2]int{min(lowest[0], count), min(lowest[1], max(lowest[0], count))}
		}
	}
	note(0, c.size()-len(c.counts))
	for count, domains := range c.frequency {
		note(count, domains)
	}
	return lowest
}

// Cordon closes the node to new pods, or opens it again.
func (n *Node) Cordon(closed bool) {
	n.enrol(-1)
	n.cordoned = closed
	n.enrol(1)
}

// enrol adds the node and its pods to the counts that it is in, or takes them out.
func (n *Node) enrol(change int) {
	for t, pods := range n.matches {
		for _, c := range t.censuses {
			c.count(n, change*pods)
		}
	}
	for _, d := range n.domains {
		if !n.cordoned {
			add(d.open, d.of[n], change)
		}
	}
}
