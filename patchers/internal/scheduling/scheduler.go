package scheduling

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/resource"
)

// Scheduler follows pods from node to node, and applies kube-scheduler's filters:
// cordons, taints, node and volume affinity, requests, host ports, required pod
// affinity and anti-affinity, and topology spread. It does not preempt.
type Scheduler struct {
	nodes  map[string]*Node
	index  *Index
	pools  map[poolKey]*pool
	terms  terms
	spread map[domainsKey]*domains
	// resources gives the meaning of each place in a list of amounts.
	resources []corev1.ResourceName
}

// Node is a node with its pods counted.
type Node struct {
	Name string

	// node is without its cordon, which comes and goes.
	node     *corev1.Node
	number   int
	cordoned bool
	// replaced says that another machine, with another name, has taken its place.
	replaced          bool
	allocatable, free []int64
	ports             []corev1.ContainerPort
	// matches counts its pods by the terms that select them.
	matches map[*term]int
	domains []*domains
}

// Pod is a pod to place. NewScheduler prepares it, and it then belongs to that Scheduler.
type Pod struct {
	Namespace string
	Labels    labels.Set
	// Spec names a node only if the pod bypasses the scheduler.
	Spec *corev1.PodSpec
	// Volumes has the node affinity of each persistent volume that has any.
	Volumes []*corev1.NodeSelector
	// Node is where it is bound, or nil.
	Node *Node

	pool            *pool
	toleratesCordon bool
	requests        []int64
	ports           []corev1.ContainerPort
	// matches are the terms, of any pod, that select this one.
	affinity, antiAffinity, matches []*term
	spread                          []spread
}

// unlimited is the room of a node that does not state it.
const unlimited = math.MaxInt64 / 4

// NewScheduler starts with no pod bound. The labels of namespaces are for the
// namespace selectors of pod affinity.
func NewScheduler(nodes []*corev1.Node, pods []*Pod, namespaces Namespaces) *Scheduler {
	s := &Scheduler{
		nodes: map[string]*Node{}, pools: map[poolKey]*pool{}, spread: map[domainsKey]*domains{},
		terms:     terms{byKey: map[string]*term{}, namespaces: namespaces},
		resources: []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourcePods},
	}
	var uncordoned []*corev1.Node
	for i, node := range nodes {
		s.nodes[node.Name] = &Node{
			Name: node.Name, cordoned: Cordoned(node), node: withoutCordon(node), number: i, matches: map[*term]int{},
		}
		uncordoned = append(uncordoned, s.nodes[node.Name].node)
	}
	s.index = NewIndex(uncordoned)
	for _, p := range pods {
		s.prepare(p)
	}
	for _, p := range pods {
		p.matches = s.terms.matching(p)
	}
	for _, n := range s.nodes {
		n.allocatable = s.allocatable(n.node)
		n.free = slices.Clone(n.allocatable)
	}
	return s
}

// Cordoned says whether a node is closed to new pods.
func Cordoned(node *corev1.Node) bool {
	return node.Spec.Unschedulable || slices.ContainsFunc(node.Spec.Taints, isCordon)
}

func isCordon(t corev1.Taint) bool {
	return Cordon.MatchTaint(&t)
}

func withoutCordon(node *corev1.Node) *corev1.Node {
	open := *node
	open.Spec.Unschedulable = false
	open.Spec.Taints = slices.DeleteFunc(slices.Clone(node.Spec.Taints), isCordon)
	return &open
}

func (s *Scheduler) prepare(p *Pod) {
	*p = Pod{Namespace: p.Namespace, Labels: p.Labels, Spec: p.Spec, Volumes: p.Volumes}
	spec := confined(p.Spec, p.Volumes)
	p.pool, p.toleratesCordon = s.pool(spec), ToleratesCordon(spec.Tolerations...)
	p.requests, p.ports = s.requests(p.Spec), hostPorts(p.Spec)
	p.affinity, p.antiAffinity = s.terms.of(p)
	p.spread = s.spreadOf(p)
}

func (s *Scheduler) requests(spec *corev1.PodSpec) []int64 {
	list := resource.PodRequests(&corev1.Pod{Spec: *spec}, resource.PodResourcesOptions{})
	var added []corev1.ResourceName
	for name := range list {
		if !slices.Contains(s.resources, name) {
			added = append(added, name)
		}
	}
	slices.Sort(added)
	s.resources = append(s.resources, added...)
	amounts := make([]int64, len(s.resources))
	for i, name := range s.resources {
		amounts[i] = amount(list, name)
	}
	amounts[slices.Index(s.resources, corev1.ResourcePods)] = 1
	return amounts
}

// allocatable sets no limit where the dump has been cut down: every kubelet reports its room for pods.
func (s *Scheduler) allocatable(node *corev1.Node) []int64 {
	amounts := make([]int64, len(s.resources))
	for i, name := range s.resources {
		amounts[i] = amount(node.Status.Allocatable, name)
		_, stated := node.Status.Allocatable[name]
		if !stated && (name == corev1.ResourcePods || len(node.Status.Allocatable) == 0) {
			amounts[i] = unlimited
		}
	}
	return amounts
}

func amount(list corev1.ResourceList, name corev1.ResourceName) int64 {
	quantity := list[name]
	if name == corev1.ResourceCPU {
		return quantity.MilliValue()
	}
	return quantity.Value()
}

func hostPorts(spec *corev1.PodSpec) []corev1.ContainerPort {
	var ports []corev1.ContainerPort
	for i, container := range slices.Concat(spec.Containers, spec.InitContainers) {
		if i >= len(spec.Containers) && container.RestartPolicy == nil {
			continue // only a sidecar keeps its ports
		}
		for _, port := range container.Ports {
			if port.HostPort > 0 {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

// Node is the node of that name, or nil.
func (s *Scheduler) Node(name string) *Node {
	return s.nodes[name]
}

// Replace has a machine with the same labels and taints, but another name, take the node's place.
func (n *Node) Replace() {
	n.replaced = true
}

// Bind puts a pod on a node, whether it fits or not.
func (p *Pod) Bind(n *Node) {
	p.Node = n
	p.count(1)
	n.ports = append(n.ports, p.ports...)
}

// Unbind takes a pod off its node.
func (p *Pod) Unbind() {
	p.count(-1)
	for _, port := range p.ports {
		i := slices.Index(p.Node.ports, port)
		p.Node.ports = slices.Delete(p.Node.ports, i, i+1)
	}
	p.Node = nil
}

func (p *Pod) count(change int) {
	for i, request := range p.requests {
		p.Node.free[i] -= int64(change) * request
	}
	for _, t := range p.matches {
		t.countMatch(p.Node, change)
	}
	for _, t := range p.antiAffinity {
		t.countRepeller(p.Node, change)
	}
}
