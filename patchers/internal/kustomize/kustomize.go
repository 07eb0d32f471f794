// Package kustomize runs a post-renderer as helm-controller does: one build in
// memory, with no plugins.
package kustomize

import (
	"encoding/json"
	"errors"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/farrier-io/farrier/schemas"
)

// building guards kustomize's OpenAPI schema, which is global.
var building sync.Mutex

// The copy operations of one JSON patch could otherwise double an object without end.
// Kustomize has no option for this, and its library takes it only as a global.
func init() {
	jsonpatch.AccumulatedCopySizeLimit = 64 << 10
}

type kustomization struct {
	Resources []string `json:"resources"`
	schemas.Kustomize
}

// Apply returns the objects after the post-renderer.
func Apply(objects []map[string]any, renderer schemas.Kustomize) ([]map[string]any, error) {
	if len(objects) == 0 {
		return nil, nil
	}
	var stream []byte
	for _, object := range objects {
		encoded, err := json.Marshal(object)
		if err != nil {
			return nil, err
		}
		stream = append(append(append(stream, "---\n"...), encoded...), '\n')
	}
	const input = "rendered.yaml"
	recipe, err := json.Marshal(kustomization{[]string{input}, renderer})
	memory := filesys.MakeFsInMemory()
	err = errors.Join(err, memory.WriteFile(input, stream), memory.WriteFile("kustomization.yaml", recipe))
	if err != nil {
		return nil, err
	}

	building.Lock()
	defer building.Unlock()
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(memory, ".")
	if err != nil {
		return nil, err
	}
	result := make([]map[string]any, built.Size())
	for i, resource := range built.Resources() {
		if result[i], err = resource.Map(); err != nil {
			return nil, err
		}
	}
	return result, nil
}
