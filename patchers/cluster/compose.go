package cluster

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/chartutil"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/farrier-io/farrier/patchers"
)

// compose gives the values that Helm gets of a gated release. It runs Flux's own
// function, since the least difference would keep the release from going out.
func compose(release patchers.Object, references []patchers.Reference, supplement []byte) (map[string]any, error) {
	var spec struct {
		Values     map[string]any         `json:"values"`
		ValuesFrom []meta.ValuesReference `json:"valuesFrom"`
	}
	if err := json.Unmarshal([]byte(encode(release["spec"])), &spec); err != nil {
		return nil, err
	}
	gate := patchers.Reference{State: patchers.Read, Data: supplement}
	objects := referenced{entries: spec.ValuesFrom, contents: append(slices.Clone(references), gate)}
	return chartutil.ChartValuesFromReferences(context.Background(), logr.Discard(), objects, "",
		spec.Values, spec.ValuesFrom...)
}

// referenced is a client that has only what has been read of a release's valuesFrom.
type referenced struct {
	client.Client
	entries  []meta.ValuesReference
	contents []patchers.Reference
}

func (r referenced) Get(_ context.Context, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	switch object := object.(type) {
	case *corev1.Secret:
		object.Data = dataOf[[]byte](r, "Secret", key.Name)
	case *corev1.ConfigMap:
		object.Data = dataOf[string](r, "ConfigMap", key.Name)
	}
	return nil
}

func dataOf[T string | []byte](r referenced, kind, name string) map[string]T {
	data := map[string]T{}
	for i, entry := range r.entries {
		if entry.Kind == kind && entry.Name == name && i < len(r.contents) && r.contents[i].State == patchers.Read {
			data[entry.GetValuesKey()] = T(r.contents[i].Data)
		}
	}
	return data
}
