package podadmission

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	informers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/farrier-io/farrier/patchers/pods"
	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server/internal/store"
)

// Source keeps what the policy is made of, so that a pod never waits for a
// request to the API server.
type Source struct {
	store    *store.Store
	profile  string
	log      *slog.Logger
	nodes    cache.SharedIndexInformer
	released *released
	// These say that an absence has been logged.
	missingProfile, missingClass atomic.Bool
}

// NewSource makes a source for the profile of that name.
func NewSource(client kubernetes.Interface, objects *store.Store, profile string, log *slog.Logger) (*Source, error) {
	s := &Source{
		store: objects, profile: profile, log: log,
		nodes:    informers.NewNodeInformer(client, 0, nil),
		released: &released{store: objects, log: log},
	}
	return s, s.nodes.SetTransform(func(object any) (any, error) {
		node := object.(*corev1.Node)
		return &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: node.Name, ResourceVersion: node.ResourceVersion, Labels: node.Labels},
			Spec:       corev1.NodeSpec{Taints: node.Spec.Taints},
		}, nil
	})
}

// Start returns once Policy is whole, which then follows the cluster until ctx
// ends. The store must have started.
func (s *Source) Start(ctx context.Context) error {
	go s.nodes.RunWithContext(ctx)
	s.released.start(ctx)
	cache.WaitForCacheSync(ctx.Done(), s.nodes.HasSynced)
	s.Policy() // to log a misspelt name now
	return ctx.Err()
}

// Policy is the policy as the cluster stands.
func (s *Source) Policy() pods.Policy {
	policy := pods.Policy{Profile: s.profileSpec(), Released: *s.released.all.Load()}
	for _, node := range s.nodes.GetStore().List() {
		policy.Nodes = append(policy.Nodes, node.(*corev1.Node))
	}
	policy.PriorityClasses = s.priorityClasses(policy.Profile.PriorityClassName)
	return policy
}

// priorityClasses warns if the wanted one is not among them.
func (s *Source) priorityClasses(wanted string) []*schedulingv1.PriorityClass {
	classes := s.store.PriorityClasses()
	missing := wanted != "" && !slices.ContainsFunc(classes, func(c *schedulingv1.PriorityClass) bool { return c.Name == wanted })
	warned := s.missingClass.Swap(missing)
	if missing && !warned {
		s.log.Warn("the pod profile's PriorityClass does not exist, so pods do not get it; create it", "priorityClassName", wanted)
	}
	return classes
}

// profileSpec is empty while the profile does not exist, as it may be applied
// after the service that defines its kind.
func (s *Source) profileSpec() schemas.ProfileSpec {
	profile, found := schemas.FindProfile(s.store.Profiles(), schemas.Pin{Name: s.profile})
	if found {
		s.missingProfile.Store(false)
		return profile.Spec
	}
	if !s.missingProfile.Swap(true) {
		s.log.Warn("the pod profile does not exist, so pods get only the releases' tolerations; apply it, or correct --pod-profile", "profile", s.profile)
	}
	return schemas.ProfileSpec{}
}
