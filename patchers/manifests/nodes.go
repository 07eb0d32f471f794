package manifests

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/limit"
)

// ReadNodes reads what kubectl get nodes prints as YAML or JSON.
func ReadNodes(input File, caps limit.Caps) ([]*corev1.Node, error) {
	const remedy = "save the output of kubectl get nodes -o yaml"
	f := inputs.New([]File{input}, Disk{}, limit.NewTally(caps)).Files[0]
	if err := f.Parse(); err != nil {
		return nil, err
	}
	var nodes []*corev1.Node
	for _, o := range f.Objects() {
		// The items of the API's own NodeList have no kind.
		if o.Kind() != "Node" && (o.Kind() != "" || len(o.At) == 0) {
			continue
		}
		node := &corev1.Node{}
		fields := patchers.Object{"metadata": o.Value["metadata"], "spec": o.Value["spec"]}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, node); err != nil {
			return nil, fmt.Errorf("%s:%d: not a valid node: %w; %s", f.Path, o.Line(nil), err, remedy)
		}
		nodes = append(nodes, node)
	}
	if len(nodes) == 0 {
		return nil, fmt.Errorf("%s:1: holds no node; %s", f.Path, remedy)
	}
	return nodes, nil
}
