package drain

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/scheduling"
)

// rehearsal is a cluster that changes as its nodes are drained. It has its own copy of each pod.
type rehearsal struct {
	Cluster
	nodes     map[string]*corev1.Node
	scheduler *scheduling.Scheduler
	onNode    map[string][]*Pod
	siblings  map[*Controller][]*Pod
	// down are the nodes whose kubelets start no pod.
	down []*scheduling.Node
	// arriving pods are Pending at the start, and vie for nodes with the first replacements.
	arriving []*Pod
	// waiting pods have been refused by every node.
	waiting []*Pod
	// prefer are the nodes that a replacement takes, if it can, before those that it is likely to.
	prefer []*scheduling.Node
}

// Rehearse cordons the nodes together and drains them, as kubectl drain does when given several.
func Rehearse(c Cluster, targets []Target) []Result {
	return newRehearsal(c).drain(targets)
}

func newRehearsal(c Cluster) *rehearsal {
	r := &rehearsal{
		Cluster: c, nodes: map[string]*corev1.Node{}, onNode: map[string][]*Pod{},
		siblings: map[*Controller][]*Pod{},
	}
	var nodes []*corev1.Node
	for _, node := range c.Nodes {
		r.nodes[node.Name], nodes = node, append(nodes, withHealthTaint(node))
	}
	r.Pods = nil
	var placeable []*scheduling.Pod
	for _, original := range c.Pods {
		p := new(*original)
		p.proven = p.Ready
		r.Pods, placeable = append(r.Pods, p), append(placeable, &p.Pod)
	}
	r.scheduler = scheduling.NewScheduler(nodes, placeable, c.Namespaces)
	for _, node := range c.Nodes {
		if HealthOf(node) != Healthy {
			r.down = append(r.down, r.scheduler.Node(node.Name))
		}
	}
	for _, p := range r.Pods {
		r.admit(p)
	}
	for _, p := range r.Pods {
		p.renewed = !p.Deleted.IsZero() && p.controlledBy("StatefulSet") &&
			len(r.siblings[p.Controller]) < p.Controller.Replicas
		p.mends = p.mends || p.renewed
	}
	r.sortPending()
	r.openLedgers()
	return r
}

func (r *rehearsal) admit(p *Pod) {
	if p.Controller != nil && p.live() {
		r.siblings[p.Controller] = append(r.siblings[p.Controller], p)
	}
	node := r.nodes[p.NodeName]
	if node == nil {
		return
	}
	r.onNode[p.NodeName] = append(r.onNode[p.NodeName], p)
	// A deleted pod is about to give its room back, unless nothing is there to stop it.
	down := HealthOf(node) != Healthy
	if p.live() || !p.finished() && (down || Overdue(p.Deleted, r.Time)) {
		p.Bind(r.scheduler.Node(p.NodeName))
	}
	p.mends = p.live() && !p.Ready && (down || p.Phase == corev1.PodPending)
}

// sortPending tells the Pending pods that may yet get a node from those that wait for room.
func (r *rehearsal) sortPending() {
	for _, p := range r.Pods {
		if p.NodeName != "" || !p.live() {
			continue
		}
		p.mends = true
		if p.FollowsOthers() || p.Choose() != nil {
			r.arriving = append(r.arriving, p)
		} else {
			r.waiting = append(r.waiting, p)
		}
	}
}

func (r *rehearsal) openLedgers() {
	var all []*ledger
	var selectors scheduling.Selectors[*ledger]
	for _, budget := range r.Budgets {
		all = append(all, &ledger{budget: budget})
		selectors.Add(budget.Namespace, scheduling.Selector(budget.Spec.Selector), all[len(all)-1])
	}
	for _, p := range r.Pods {
		ledgers := selectors.Matching(p.Namespace, p.Labels)
		slices.SortFunc(ledgers, func(a, b *ledger) int { return cmp.Compare(a.budget.Name, b.budget.Name) })
		for _, l := range ledgers {
			l.pods = append(l.pods, p)
		}
		p.ledgers = ledgers
	}
	for _, l := range all {
		l.open()
	}
}

// drain judges the drain of some nodes, and then moves their pods as it is likely to.
func (r *rehearsal) drain(targets []Target) []Result {
	for _, t := range targets {
		r.scheduler.Node(t.Node).Cordon(true)
	}
	var results []Result
	var evictions []*eviction
	for _, t := range targets {
		result := Result{Target: t}
		pods := r.onNode[t.Node]
		slices.SortFunc(pods, func(a, b *Pod) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
		})
		for _, p := range pods {
			o := r.filter(t, p)
			result.Outcomes = append(result.Outcomes, o)
			if o.Evicted {
				evictions = append(evictions, &eviction{Outcome: o, drainer: t.Drainer, from: r.scheduler.Node(t.Node)})
			}
		}
		results = append(results, result)
	}
	r.judge(evictions)
	r.move(evictions)
	return results
}

// move leaves on their nodes the pods that cannot be evicted, and replaces the others.
func (r *rehearsal) move(evictions []*eviction) {
	gone := map[*Pod]bool{}
	for _, e := range evictions {
		gone[e.Pod] = e.Evicted
		if !e.Evicted {
			e.Replaced, e.Returns = false, false
			e.Pod.Bind(e.from)
		}
	}
	swept := map[*scheduling.Node]bool{}
	for _, e := range evictions {
		if !swept[e.from] {
			swept[e.from] = true
			r.onNode[e.from.Name] = slices.DeleteFunc(r.onNode[e.from.Name], func(p *Pod) bool { return gone[p] })
		}
	}
	for _, p := range r.arriving {
		r.place(p, r.choose(p))
	}
	r.arriving = nil
	for _, e := range evictions {
		if e.Evicted {
			r.replace(e)
		}
	}
}

func (r *rehearsal) replace(e *eviction) {
	p := e.Pod
	e.Lost = p.live() && !e.Replaced && p.Barred == ""
	p.remove()
	if !e.Replaced {
		return
	}
	node := r.choose(p)
	p.astray = r.downFor(p)
	r.place(p, node)
	if node != nil {
		e.To = node.Name
	} else {
		e.Refusal = new(r.scheduler.Explain(&p.Pod))
	}
}

// remove deletes a pod. From then on, p stands for its replacement.
func (p *Pod) remove() {
	if p.Ready && p.live() {
		p.mends = true
		p.setReady(false)
	}
	if p.renewed {
		p.Deleted, p.Ready, p.renewed = time.Time{}, false, false
	}
	p.NodeName, p.Phase = "", corev1.PodPending
}

func (r *rehearsal) choose(p *Pod) *scheduling.Node {
	if i := slices.IndexFunc(r.prefer, p.Fits); i >= 0 {
		return r.prefer[i]
	}
	return p.Choose()
}

// downFor finds a node that is down and would take the unbound pod.
func (r *rehearsal) downFor(p *Pod) *scheduling.Node {
	if i := slices.IndexFunc(r.down, p.Fits); i >= 0 {
		return r.down[i]
	}
	return nil
}

// place starts a pod on the node, or has it wait if that is nil.
func (r *rehearsal) place(p *Pod, node *scheduling.Node) {
	if node == nil {
		r.waiting = append(r.waiting, p)
		return
	}
	p.Bind(node)
	p.NodeName, p.Phase, p.moved = node.Name, corev1.PodRunning, true
	r.onNode[node.Name] = append(r.onNode[node.Name], p)
	if p.mends {
		p.setReady(true)
	}
}

func (p *Pod) setReady(ready bool) {
	change := -1
	if ready {
		change, p.mends = 1, false
	}
	p.Ready = ready
	for _, l := range p.ledgers {
		l.healthy += change
	}
}
