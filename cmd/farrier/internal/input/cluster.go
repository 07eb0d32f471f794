package input

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/pager"

	"github.com/farrier-io/farrier/patchers/doctor"
	"github.com/farrier-io/farrier/schemas"
)

// ReadCluster lists a live cluster's objects, a page at a time. Its findings
// name what it was not allowed to read and could do without.
func ReadCluster(ctx context.Context, cluster *doctor.Cluster, kubeconfig, contextName string) ([]schemas.Finding, error) {
	client, err := connect(kubeconfig, contextName)
	if err != nil {
		return nil, err
	}
	var findings []schemas.Finding
	for _, resource := range doctor.Resources() {
		pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.Resource(resource.GroupVersionResource).List(ctx, options)
		})
		pages.PageBufferSize = 1
		err := pages.EachListItem(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
			return cluster.Add(object.(*unstructured.Unstructured).Object)
		})
		switch {
		case err == nil, resource.Optional && apierrors.IsNotFound(err):
		case resource.Optional && apierrors.IsForbidden(err):
			findings = append(findings, schemas.CodeResourceUnread.Finding(
				"you may not list %s; in Rancher's own cluster, they can explain why system-upgrade-controller runs", resource.GroupResource()))
		default:
			return nil, fmt.Errorf("listing %s: %w; see that kubectl can list them in all namespaces, or give --from a dump", resource.GroupResource(), err)
		}
	}
	return findings, nil
}

func connect(kubeconfig, contextName string) (dynamic.Interface, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: contextName}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no kubeconfig names a cluster; give --kubeconfig, or --from a dump")
	} else if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.QPS, config.Timeout, config.WarningHandler = -1, time.Minute, rest.NoWarnings{}
	return dynamic.NewForConfig(config)
}
