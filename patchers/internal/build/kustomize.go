package build

// kustomize runs in a child process. A patch can double an object for ever, its
// OpenAPI schema is global, and it fetches whatever URL a field names.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/worker"
)

// sourceAnnotation says where an object is written. kustomize's own origin annotation
// is lost when a patch replaces the metadata, and one with this prefix is not.
const sourceAnnotation = "internal.config.kubernetes.io/farrier-source"

var (
	workers = worker.NewPool("build", worker.Usual, kustomize)
	// requestWorkers leave the service's memory to its webhooks.
	requestWorkers = worker.NewPool("request-build", worker.Size{Children: 1, Memory: 64 << 20}, kustomize)
)

// job is one build. Its paths are absolute.
type job struct {
	Folder string
	Files  files
	// Resources are the files whose objects are traced to their source.
	Resources []string
	// Omit has the entries that cannot be had, by kustomization file.
	Omit map[string][]string
	// Generated is the resources of a folder that has no kustomization.
	Generated []string
	// Flux is the spec of a Flux Kustomization, as JSON.
	Flux []byte
	// OwnSchema says that a kustomization sets the OpenAPI schema.
	OwnSchema bool
	// Kinds are those of the objects to send back.
	Kinds []string
}

type answer struct {
	Objects []built
	// Failure quotes no value.
	Failure string
}

type built struct {
	Kind, JSON string
	// Source is the kind, namespace, name and file as written, one a line.
	Source string
}

func kustomize(j job) (a answer) {
	defer func() {
		if cause := recover(); cause != nil {
			a = answer{Failure: explain(fmt.Errorf("%v", cause))}
		}
	}()
	objects, err := j.run()
	if err != nil {
		return answer{Failure: explain(err)}
	}
	return answer{Objects: objects}
}

func (j job) run() ([]built, error) {
	if j.Files == nil {
		j.Files = files{}
	}
	flux, err := j.prepareKustomizations()
	if err != nil {
		return nil, err
	}
	for _, name := range j.Resources {
		j.Files[name] = j.trace(name)
	}
	if j.OwnSchema {
		openapi.Schema() // as in Flux, it adds to the built-in one
		defer openapi.ResetOpenAPI()
	}
	options := &krusty.Options{LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	resources, err := krusty.MakeKustomizer(options).Run(newFileSystem(j.Files, j.Folder), j.Folder)
	if err != nil {
		return nil, err
	}
	var objects []built
	for _, r := range resources.Resources() {
		if !j.wants(r) {
			continue
		}
		object, err := encode(r, flux.CommonMetadata)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

func (j job) wants(r *resource.Resource) bool {
	kind := r.GetKind()
	return slices.Contains(j.Kinds, kind) || kind == deploymentKind && r.GetName() == helmController
}

// trace annotates a file's objects with their source. It leaves a document that
// does not parse for kustomize to report.
func (j job) trace(name string) []byte {
	factory := provider.NewDefaultDepProvider().GetResourceFactory()
	var traced bytes.Buffer
	for kind, document := range inputs.Split(j.Files[name]) {
		if kind != "" && !slices.Contains(j.Kinds, kind) {
			traced.Write(document)
			continue
		}
		resources, err := factory.SliceFromBytes(document)
		if err != nil {
			return j.Files[name]
		}
		for _, r := range resources {
			annotations := r.GetAnnotations()
			source := []string{r.GetKind(), r.GetNamespace(), r.GetName(), name}
			annotations[sourceAnnotation] = strings.Join(source, "\n")
			if r.SetAnnotations(annotations) != nil {
				return j.Files[name]
			}
			traced.WriteString("---\n" + r.MustString())
		}
	}
	return traced.Bytes()
}

func encode(r *resource.Resource, common metadata) (built, error) {
	annotations := r.GetAnnotations()
	object := built{Kind: r.GetKind(), Source: annotations[sourceAnnotation]}
	delete(annotations, sourceAnnotation)
	maps.Copy(annotations, common.Annotations)
	if err := r.SetAnnotations(annotations); err != nil {
		return object, err
	}
	if len(common.Labels) > 0 {
		labels := r.GetLabels()
		maps.Copy(labels, common.Labels)
		if err := r.SetLabels(labels); err != nil {
			return object, err
		}
	}
	encoded, err := json.Marshal(r)
	object.JSON = string(encoded)
	return object, err
}
