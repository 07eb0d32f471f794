package chart

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"runtime/metrics"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers"
)

const (
	maxRenderTime   = 10 * time.Second
	maxRenderMemory = 512 << 20
	maxRenderSize   = 32 << 20
	// preferredMinor is the Kubernetes 1.x that is tried first.
	preferredMinor = 36
)

// Render gives the objects of an install and of an upgrade, hooks included.
// Templates get no cluster for lookup, and no DNS.
//
// A template cannot be interrupted. Past a limit Render returns and the template
// runs on, so only a short-lived process should render charts that it does not trust.
func (c *Chart) Render(r patchers.Rendering) ([]patchers.Object, error) {
	type outcome struct {
		objects []patchers.Object
		err     error
	}
	done := make(chan outcome, 1)
	ceiling := heapSize() + maxRenderMemory
	go func() {
		objects, err := c.renderBoth(r)
		done <- outcome{objects, err}
	}()
	deadline, poll := time.After(maxRenderTime), time.Tick(20*time.Millisecond)
	for {
		select {
		case result := <-done:
			return result.objects, result.err
		case <-deadline:
			return nil, fmt.Errorf("the templates ran for more than %s", maxRenderTime)
		case <-poll:
			if heapSize() > ceiling {
				return nil, fmt.Errorf("the templates took more than %d MiB of memory", maxRenderMemory>>20)
			}
		}
	}
}

func heapSize() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func (c *Chart) renderBoth(r patchers.Rendering) ([]patchers.Object, error) {
	var all []patchers.Object
	seen := map[string]bool{}
	for _, upgrade := range []bool{false, true} {
		files, err := c.render(r, upgrade)
		if err != nil {
			return nil, err
		}
		objects, err := parse(files)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			metadata, _ := object["metadata"].(patchers.Object)
			if id := fmt.Sprintln(object["apiVersion"], object["kind"], metadata["namespace"], metadata["name"]); !seen[id] {
				all, seen[id] = append(all, object), true
			}
		}
	}
	return all, nil
}

func (c *Chart) render(r patchers.Rendering, upgrade bool) (map[string]string, error) {
	// Helm drops disabled subcharts from the chart itself, so it gets a copy.
	files := make([]*loader.BufferedFile, len(c.helm.Raw))
	for i, file := range c.helm.Raw {
		files[i] = &loader.BufferedFile{Name: file.Name, Data: file.Data}
	}
	copied, err := loader.LoadFiles(files)
	if err != nil {
		return nil, err
	}
	capabilities, err := c.capabilities(r.KubeVersion)
	if err != nil {
		return nil, err
	}
	// Helm gets its values from Flux as JSON, so every number is a float.
	encoded, err := yaml.Marshal(r.Values)
	if err != nil {
		return nil, err
	}
	values, err := chartutil.ReadValues(encoded)
	if err != nil {
		return nil, err
	}
	if err := chartutil.ProcessDependenciesWithMerge(copied, values); err != nil {
		return nil, err
	}
	release := chartutil.ReleaseOptions{Name: r.Name, Namespace: r.Namespace, Revision: 1, IsInstall: !upgrade, IsUpgrade: upgrade}
	const skipSchema = true // Validate does it, without following $ref
	context, err := chartutil.ToRenderValuesWithSchemaValidation(copied, values, release, capabilities, skipSchema)
	if err != nil {
		return nil, err
	}
	return engine.Render(copied, context)
}

func (c *Chart) capabilities(given string) (*chartutil.Capabilities, error) {
	candidates := []string{given}
	if given == "" {
		candidates = nil
		for distance := range preferredMinor {
			candidates = append(candidates, fmt.Sprintf("1.%d.0", preferredMinor-distance), fmt.Sprintf("1.%d.0", preferredMinor+distance))
		}
	}
	accepts := c.helm.Metadata.KubeVersion
	for _, candidate := range candidates {
		version, err := chartutil.ParseKubeVersion(candidate)
		if err != nil {
			return nil, fmt.Errorf("the Kubernetes version %q is not one such as 1.33.4", given)
		}
		if accepts == "" || chartutil.IsCompatibleRange(accepts, version.String()) {
			capabilities := chartutil.DefaultCapabilities.Copy()
			capabilities.KubeVersion = *version
			return capabilities, nil
		}
	}
	return nil, fmt.Errorf("the chart needs Kubernetes %s, not %s", accepts, candidates[0])
}

func parse(files map[string]string) ([]patchers.Object, error) {
	var objects []patchers.Object
	size := 0
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if size += len(files[name]); size > maxRenderSize {
			return nil, errors.New("the templates wrote more than 32 MiB")
		}
		if strings.HasPrefix(path.Base(name), "_") || path.Base(name) == "NOTES.txt" {
			continue
		}
		documents := releaseutil.SplitManifests(files[name])
		for _, key := range slices.Sorted(maps.Keys(documents)) {
			var object patchers.Object
			if err := yaml.Unmarshal([]byte(documents[key]), &object); err != nil {
				return nil, fmt.Errorf("%s does not render to valid YAML: %w", name, err)
			}
			if len(object) > 0 {
				objects = append(objects, object)
			}
		}
	}
	return objects, nil
}
