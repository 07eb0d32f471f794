package input

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/pager"

	"github.com/farrier-io/farrier/patchers/doctor"
)

// ErrNoCluster says that there is no cluster to read.
var ErrNoCluster = errors.New("no kubeconfig names a cluster")

// Live is a cluster to read.
type Live struct {
	client dynamic.Interface
	// served holds the resources of each version of each group, the preferred version first.
	served []*metav1.APIResourceList
}

// Connect finds the cluster as kubectl does, and asks what it serves. No request outlasts the timeout.
func Connect(kubeconfig, contextName string, timeout time.Duration) (*Live, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	overrides := &clientcmd.ConfigOverrides{CurrentContext: contextName}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, ErrNoCluster
	}
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.QPS, config.Timeout, config.WarningHandler = -1, timeout, rest.NoWarnings{}
	live := &Live{}
	if live.client, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	directory, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	// An aggregated API that is down, as metrics often are in a drain, has nothing that is read here.
	_, live.served, err = directory.ServerGroupsAndResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, fmt.Errorf("asking the cluster what it serves: %w", err)
	}
	return live, nil
}

// Versions lists those in which the cluster serves a resource, the preferred one first.
func (l *Live) Versions(resource schema.GroupResource) []string {
	var versions []string
	for _, list := range l.served {
		api, _ := schema.ParseGroupVersion(list.GroupVersion)
		named := func(r metav1.APIResource) bool { return r.Name == resource.Resource }
		if api.Group == resource.Group && slices.ContainsFunc(list.APIResources, named) {
			versions = append(versions, api.Version)
		}
	}
	return versions
}

// Read adds the live objects to the cluster, a page at a time, and notes what it may not list.
func (l *Live) Read(ctx context.Context, cluster *doctor.Cluster) error {
	cluster.Time = time.Now()
	for _, resource := range doctor.Resources() {
		versions := l.Versions(resource.GroupResource)
		if len(versions) == 0 {
			continue
		}
		pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return l.client.Resource(resource.WithVersion(versions[0])).List(ctx, options)
		})
		pages.PageBufferSize = 1
		err := pages.EachListItem(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
			return cluster.Add(object.(*unstructured.Unstructured).Object)
		})
		switch {
		case err == nil:
			cluster.SetAccess(resource, doctor.Read)
		case resource.Resource != "nodes" && apierrors.IsForbidden(err):
			cluster.SetAccess(resource, doctor.Forbidden)
		case resource.Custom() && ctx.Err() == nil:
			// Its conversion webhook may be among the pods that are stranded.
			cluster.SetAccess(resource, doctor.Failed)
		default:
			return fmt.Errorf("listing %s: %w; see that kubectl can list them in all namespaces, or give --from a dump",
				resource.GroupResource, err)
		}
	}
	return nil
}
