//go:build e2e

package drain_test

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const probeNode = "probe"

// awaitScheduler returns once the scheduler has seen every change to a node so far.
func (p *plane) awaitScheduler(ctx context.Context) error {
	done := make(chan error, 1)
	p.probes <- done
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// runProbes answers with one probe all who asked before it was made.
func (p *plane) runProbes(ctx context.Context) {
	for round := 0; ; round++ {
		var waiting []chan error
		select {
		case first := <-p.probes:
			waiting = append(waiting, first)
		case <-ctx.Done():
			return
		}
		for range len(p.probes) {
			waiting = append(waiting, <-p.probes)
		}
		err := p.probe(ctx, fmt.Sprint("probe-", round))
		for _, done := range waiting {
			done <- err
		}
	}
}

// probe changes a node, and waits for a pod that needs the change. The scheduler sees changes in order.
func (p *plane) probe(ctx context.Context, name string) error {
	label := fmt.Appendf(nil, `{"metadata": {"labels": {"probe": %q}}}`, name)
	if _, err := p.Clientset.CoreV1().Nodes().Patch(ctx, probeNode, types.MergePatchType, label, metav1.PatchOptions{}); err != nil {
		return err
	}
	probe := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name},
		Spec: corev1.PodSpec{
			NodeSelector: map[string]string{"probe": name}, Containers: []corev1.Container{{Name: "main", Image: "none"}},
			AutomountServiceAccountToken: new(false),
		},
	}
	if err := p.Client.Create(ctx, probe); err != nil {
		return err
	}
	return until(ctx, func() error {
		pod, err := p.cache.Core().V1().Pods().Lister().Pods("default").Get(name)
		if err == nil && pod.Spec.NodeName == "" {
			return errors.New("the probe has no node")
		}
		return err
	})
}
