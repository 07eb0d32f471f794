//go:build e2e

package drain_test

import (
	"fmt"
	"math/rand/v2"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// worldLabel is on every object of a world, and its pods select its nodes by it.
	worldLabel = "world"
	// unreadyAnnotation marks a pod that never gets ready. Its value is the phase in which it stays.
	unreadyAnnotation = "unready"
)

// world is a small random cluster. Each has a namespace and nodes of its own in one control plane.
type world struct {
	name string
	r    *rand.Rand
	// The first node is drained, or in a roll all of them.
	nodes           []*corev1.Node
	roll            bool
	force, emptyDir bool
	// objects are created in order. Pods come before the ReplicaSets that adopt them, so that the seed places them.
	objects []client.Object
	// used is the cpu, in thousandths, that is requested on each node.
	used map[string]int64
}

func pick[T any](r *rand.Rand, options ...T) T {
	return options[r.IntN(len(options))]
}

func (w *world) oneIn(n int) bool {
	return w.r.IntN(n) == 0
}

func newWorld(seed uint64) *world {
	w := &world{name: fmt.Sprint("s", seed), r: rand.New(rand.NewPCG(seed, 14)), used: map[string]int64{}}
	w.roll, w.force, w.emptyDir = w.oneIn(4), !w.oneIn(3), !w.oneIn(3)
	for i := range 2 + w.r.IntN(3) {
		w.addNode(i)
	}
	apps := []string{"a", "b", "c"}[:1+w.r.IntN(3)]
	for _, app := range apps {
		w.addWorkload(app, apps)
	}
	w.addBudget("first", "a")
	for _, app := range apps[1:] {
		if w.oneIn(3) {
			w.addBudget("for-"+app, app)
		}
	}
	return w
}

func (w *world) meta(name string, labels ...string) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{Namespace: w.name, Name: name, Labels: map[string]string{worldLabel: w.name}}
	for i := 0; i < len(labels); i += 2 {
		meta.Labels[labels[i]] = labels[i+1]
	}
	return meta
}

func (w *world) addNode(i int) {
	name := fmt.Sprint(w.name, "-", i)
	room := corev1.ResourceList{
		"cpu": resource.MustParse(pick(w.r, "2", "4", "4", "8")), "memory": resource.MustParse("8Gi"),
		"pods": resource.MustParse(pick(w.r, "110", "110", "110", "110", "110", "4")),
	}
	node := &corev1.Node{
		ObjectMeta: w.meta(name, corev1.LabelHostname, name, corev1.LabelTopologyZone, pick(w.r, "x", "y", "z"),
			"disk", pick(w.r, "ssd", "ssd", "hdd")),
		Status: corev1.NodeStatus{
			Capacity: room, Allocatable: room, Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: "True"}},
		},
	}
	node.Namespace = ""
	if i > 0 && w.oneIn(5) {
		node.Spec.Taints = []corev1.Taint{{Key: "dedicated", Effect: corev1.TaintEffectNoSchedule}}
	}
	w.nodes, w.objects = append(w.nodes, node), append(w.objects, node)
}

func (w *world) addWorkload(app string, apps []string) {
	template := corev1.PodTemplateSpec{ObjectMeta: w.meta("", "app", app), Spec: w.podSpec(app, apps)}
	template.Namespace = ""
	if w.oneIn(7) {
		template.Annotations = map[string]string{unreadyAnnotation: pick(w.r, "Running", "Running", "Pending")}
	}
	kind := pick(w.r, "ReplicaSet", "ReplicaSet", "ReplicaSet", "ReplicaSet", "Deployment", "Deployment", "StatefulSet", "Pod")
	replicas, selector := int32(1+w.r.IntN(4)), &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
	if kind == "StatefulSet" {
		w.objects = append(w.objects, &appsv1.StatefulSet{ObjectMeta: w.meta(app), Spec: appsv1.StatefulSetSpec{
			Replicas: &replicas, Selector: selector, Template: template,
			PodManagementPolicy: pick(w.r, appsv1.OrderedReadyPodManagement, appsv1.ParallelPodManagement),
		}})
		return
	}
	for i := range replicas {
		pod := &corev1.Pod{ObjectMeta: w.meta(fmt.Sprint(app, "-", i), "app", app), Spec: template.Spec}
		pod.Annotations, pod.Spec.NodeName = template.Annotations, w.firstNode(&template.Spec)
		w.objects = append(w.objects, pod)
	}
	if kind != "Pod" {
		w.objects = append(w.objects, &appsv1.ReplicaSet{
			ObjectMeta: w.meta(app, "app", app), Spec: appsv1.ReplicaSetSpec{Replicas: &replicas, Selector: selector, Template: template},
		})
	}
	if kind == "Deployment" {
		w.objects = append(w.objects, &appsv1.Deployment{
			ObjectMeta: w.meta(app), Spec: appsv1.DeploymentSpec{Replicas: &replicas, Selector: selector, Template: template},
		})
	}
}

// firstNode favours the node that is drained. It heeds only cpu: the other rules
// are for new pods, and those that run may break them.
func (w *world) firstNode(spec *corev1.PodSpec) string {
	wanted := spec.Containers[0].Resources.Requests.Cpu().MilliValue()
	for range 5 {
		node := pick(w.r, w.nodes[0], pick(w.r, w.nodes...))
		if w.used[node.Name]+wanted <= node.Status.Allocatable.Cpu().MilliValue() {
			w.used[node.Name] += wanted
			return node.Name
		}
	}
	return w.nodes[len(w.nodes)-1].Name
}

func (w *world) podSpec(app string, apps []string) corev1.PodSpec {
	requests := corev1.ResourceList{
		"cpu":    resource.MustParse(pick(w.r, "100m", "250m", "500m", "1", "1500m")),
		"memory": resource.MustParse(pick(w.r, "64Mi", "64Mi", "512Mi", "3Gi")),
	}
	spec := corev1.PodSpec{
		NodeSelector: map[string]string{worldLabel: w.name}, Affinity: &corev1.Affinity{}, AutomountServiceAccountToken: new(false),
		Containers: []corev1.Container{{Name: "main", Image: "none", Resources: corev1.ResourceRequirements{Requests: requests}}},
	}
	if w.oneIn(2) {
		spec.Tolerations = []corev1.Toleration{{Key: pick(w.r, "dedicated", "dedicated", "dedicated", ""), Operator: "Exists"}}
	}
	if w.oneIn(8) {
		spec.Volumes = []corev1.Volume{{Name: "tmp", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}}
	}
	for range w.r.IntN(3) {
		w.constrain(&spec, app, apps)
	}
	return spec
}

// constrain adds one rule of where the pod may go.
func (w *world) constrain(spec *corev1.PodSpec, app string, apps []string) {
	topology := pick(w.r, corev1.LabelHostname, corev1.LabelHostname, corev1.LabelTopologyZone)
	others := &metav1.LabelSelector{MatchLabels: map[string]string{"app": pick(w.r, app, pick(w.r, apps...))}}
	terms := []corev1.PodAffinityTerm{{LabelSelector: others, TopologyKey: topology}}
	switch w.r.IntN(8) {
	case 0:
		spec.NodeSelector["disk"] = "ssd"
	case 1:
		spec.Affinity.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: w.zones()}
	case 2, 3:
		spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
	case 4:
		spec.Affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
	case 5:
		spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80, HostPort: 80}}
	case 6:
		spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			MaxSkew: pick[int32](w.r, 1, 1, 2), TopologyKey: topology, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: others,
			NodeTaintsPolicy: new(pick(w.r, corev1.NodeInclusionPolicyIgnore, corev1.NodeInclusionPolicyHonor)),
		}}
	case 7:
		w.addVolume(spec)
	}
}

func (w *world) zones() *corev1.NodeSelector {
	requirement := corev1.NodeSelectorRequirement{
		Key: corev1.LabelTopologyZone, Operator: pick(w.r, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn),
		Values: []string{pick(w.r, "x", "y", "z")},
	}
	return &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{requirement}}}}
}

func (w *world) addVolume(spec *corev1.PodSpec) {
	name := fmt.Sprint(w.name, "-", len(w.objects))
	size, modes := corev1.ResourceList{"storage": resource.MustParse("1Gi")}, []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany}
	volume := &corev1.PersistentVolume{ObjectMeta: w.meta(name), Spec: corev1.PersistentVolumeSpec{
		Capacity: size, AccessModes: modes, NodeAffinity: &corev1.VolumeNodeAffinity{Required: w.zones()},
		PersistentVolumeSource: corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: "/data"}},
	}}
	volume.Namespace = ""
	w.objects = append(w.objects, volume, &corev1.PersistentVolumeClaim{ObjectMeta: w.meta(name), Spec: corev1.PersistentVolumeClaimSpec{
		VolumeName: name, AccessModes: modes, Resources: corev1.VolumeResourceRequirements{Requests: size},
	}})
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name},
	}})
}

func (w *world) addBudget(name, app string) {
	expression := func(operator metav1.LabelSelectorOperator, values ...string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "app", Operator: operator, Values: values}}}
	}
	byLabel := &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
	spec := policyv1.PodDisruptionBudgetSpec{Selector: pick(w.r,
		byLabel, byLabel, byLabel, byLabel, expression("In", app), expression("In", app, "c"), expression("NotIn", "b"),
		expression("Exists"), expression("DoesNotExist"), &metav1.LabelSelector{}, nil,
	)}
	if w.oneIn(2) {
		spec.MaxUnavailable = new(intstr.Parse(pick(w.r, "1", "1", "1", "1", "2", "25%", "50%", "0")))
	} else {
		spec.MinAvailable = new(intstr.Parse(pick(w.r, "0", "1", "1", "1", "2", "50%", "50%", "100%")))
	}
	if w.oneIn(3) {
		spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
	}
	w.objects = append(w.objects, &policyv1.PodDisruptionBudget{ObjectMeta: w.meta(name), Spec: spec})
}
