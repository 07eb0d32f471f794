package manifests

// What Flux's own libraries make of a repository on the disk.

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/chartutil"
	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
)

// liveCluster has the objects that Flux has applied. As a client it reads only ConfigMaps.
type liveCluster struct {
	client.Client
	objects []inputs.Manifest
}

func (c *liveCluster) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	for _, o := range c.ofKind("ConfigMap") {
		if o.Name() == key.Name && o.Namespace() == key.Namespace {
			return json.Unmarshal([]byte(asJSON(o.Value)), into)
		}
	}
	return apierrors.NewNotFound(schema.GroupResource{Resource: "configmaps"}, key.Name)
}

func (c *liveCluster) ofKind(kinds ...string) []inputs.Manifest {
	return slices.DeleteFunc(slices.Clone(c.objects), func(o inputs.Manifest) bool { return !slices.Contains(kinds, o.Kind()) })
}

// reconcile does what kustomize-controller does for a Kustomization, and for those that it makes.
func (c *liveCluster) reconcile(root string, kustomization inputs.Manifest) error {
	dir, object := filepath.Join(root, kustomization.Text("spec", "path")), unstructured.Unstructured{Object: kustomization.Value}
	action, err := fluxkustomize.NewGenerator(root, object).WriteFile(dir, fluxkustomize.WithSaveOriginalKustomization())
	if err != nil {
		return err
	}
	built, err := fluxkustomize.SecureBuild(root, dir, false)
	if cleaning := fluxkustomize.CleanDirectory(dir, action); err != nil || cleaning != nil {
		return fmt.Errorf("%s: %w, %w", dir, err, cleaning)
	}
	var children []inputs.Manifest
	for _, resource := range built.Resources() {
		if kustomization.Map("spec", "postBuild") != nil {
			if _, err := fluxkustomize.SubstituteVariables(context.Background(), c, object, resource); err != nil {
				return err
			}
		}
		var applied inputs.Manifest
		if err := json.Unmarshal([]byte(asJSON(resource)), &applied.Value); err != nil {
			return err
		}
		c.objects = append(c.objects, applied)
		if applied.Kind() == "Kustomization" && applied.Name() != kustomization.Name() {
			children = append(children, applied)
		}
	}
	for _, child := range children {
		if err := c.reconcile(root, child); err != nil {
			return err
		}
	}
	return nil
}

// values are what helm-controller hands to Helm.
func (c *liveCluster) values(t *testing.T, release inputs.Manifest) map[string]any {
	t.Helper()
	var references []meta.ValuesReference
	if err := json.Unmarshal([]byte(asJSON(release.List(atValuesFrom...))), &references); err != nil {
		t.Fatal(err)
	}
	values, err := chartutil.ChartValuesFromReferences(t.Context(), logr.Discard(), c, release.Namespace(), release.Map(atValues...), references...)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

// stream is the cluster's releases and their values, with nothing left to build or fill in.
func (c *liveCluster) stream() string {
	var text string
	for _, o := range c.ofKind(helmReleaseKind, "ConfigMap") {
		document, _ := yaml.Marshal(o.Value)
		text += "---\n" + string(document)
	}
	return text
}

// deploy has Flux reconcile each cluster from its first Kustomization.
func (files tree) deploy(t *testing.T, starts []func(tree) string) ([]*liveCluster, error) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		name = filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(name), 0o755) != nil || os.WriteFile(name, []byte(text), 0o644) != nil {
			t.Fatal("cannot write", name)
		}
	}
	var clusters []*liveCluster
	for _, start := range starts {
		c := &liveCluster{}
		if err := c.reconcile(root, inputs.Manifest{Value: parse(t, start(files)).(map[string]any)}); err != nil {
			return nil, err
		}
		clusters = append(clusters, c)
	}
	return clusters, nil
}
