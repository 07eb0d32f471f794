package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"

	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/patchers/manifests"
)

// ReadNodes reads a file from kubectl get nodes, or standard input.
func ReadNodes(path string, stdin io.Reader) ([]*corev1.Node, error) {
	data, err := Read(path, stdin)
	if err != nil {
		return nil, err
	}
	return manifests.ReadNodes(manifests.File{Path: path, Data: data}, limit.Command)
}

// ListNodes reads a live cluster's nodes, and nothing else of it.
func ListNodes(ctx context.Context, kubeconfig, contextName string, timeout time.Duration) ([]*corev1.Node, error) {
	live, err := Connect(kubeconfig, contextName, timeout)
	if err != nil {
		return nil, err
	}
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return live.client.Resource(corev1.SchemeGroupVersion.WithResource("nodes")).List(ctx, options)
	})
	var nodes []*corev1.Node
	err = pages.EachListItem(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
		node := &corev1.Node{}
		nodes = append(nodes, node)
		return runtime.DefaultUnstructuredConverter.FromUnstructured(object.(*unstructured.Unstructured).Object, node)
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("listing nodes: %w", err)
	case len(nodes) == 0:
		return nil, errors.New("the cluster has no node")
	}
	return nodes, nil
}
