package chart

// What a worker does with a chart. Nothing here runs in the program's own process.

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers"
)

// preferredMinor is the Kubernetes 1.x that is tried first.
const preferredMinor = 36

// upgradeFields are those of .Release that tell an upgrade from an install.
var upgradeFields = regexp.MustCompile(`IsUpgrade|IsInstall|\bRevision\b`)

// templates is a chart as a worker keeps it.
type templates struct {
	files         []*loader.BufferedFile
	chart         *helmchart.Chart
	readsUpgrades bool
}

func loadTemplates(files []*loader.BufferedFile) (*templates, error) {
	chart, err := loader.LoadFiles(files)
	if err != nil {
		return nil, err
	}
	return &templates{files: files, chart: chart, readsUpgrades: readsUpgrades(chart)}, nil
}

// readsUpgrades looks at every file, since tpl can run any text.
func readsUpgrades(chart *helmchart.Chart) bool {
	reads := func(file *helmchart.File) bool { return upgradeFields.Match(file.Data) }
	return slices.ContainsFunc(chart.Raw, reads) || slices.ContainsFunc(chart.Dependencies(), readsUpgrades)
}

// objects gives, as JSON, those of an install and those that only an upgrade has.
func (t *templates) objects(j job) ([]byte, error) {
	upgrades := []bool{false}
	if t.readsUpgrades || upgradeFields.Match(j.Values) {
		upgrades = append(upgrades, true)
	}
	var all []patchers.Object
	var installed map[string]string
	seen := map[string]bool{}
	for _, upgrade := range upgrades {
		files, err := t.render(j, upgrade)
		if err != nil {
			return nil, err
		}
		maps.DeleteFunc(files, func(name, text string) bool { return installed[name] == text })
		installed = files
		objects, err := parse(files)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			metadata, _ := object["metadata"].(patchers.Object)
			id := fmt.Sprintln(object["apiVersion"], object["kind"], metadata["namespace"], metadata["name"])
			if !seen[id] {
				all, seen[id] = append(all, object), true
			}
		}
	}
	return json.Marshal(all)
}

func (t *templates) render(j job, upgrade bool) (map[string]string, error) {
	chart := t.chart
	capabilities, err := capabilitiesFor(chart, j.KubeVersion)
	if err != nil {
		return nil, err
	}
	// Helm gets its values from Flux as JSON, so every number is a float.
	var values map[string]any
	if err := json.Unmarshal(j.Values, &values); err != nil {
		return nil, err
	}
	if len(chart.Dependencies()) > 0 {
		// Helm drops disabled subcharts from the chart itself, so it gets a copy.
		if chart, err = loader.LoadFiles(t.files); err != nil {
			return nil, err
		}
		if err := chartutil.ProcessDependenciesWithMerge(chart, values); err != nil {
			return nil, err
		}
	}
	release := chartutil.ReleaseOptions{Name: j.Name, Namespace: j.Namespace, Revision: 1, IsInstall: true}
	if upgrade {
		release.Revision, release.IsInstall, release.IsUpgrade = 2, false, true
	}
	const skipSchema = true // Validate does it, without following $ref
	context, err := chartutil.ToRenderValuesWithSchemaValidation(chart, values, release, capabilities, skipSchema)
	if err != nil {
		return nil, err
	}
	return engine.Render(chart, context)
}

func capabilitiesFor(chart *helmchart.Chart, given string) (*chartutil.Capabilities, error) {
	candidates := []string{given}
	if given == "" {
		candidates = nil
		for distance := range preferredMinor {
			older, newer := preferredMinor-distance, preferredMinor+distance
			candidates = append(candidates, fmt.Sprintf("1.%d.0", older), fmt.Sprintf("1.%d.0", newer))
		}
	}
	accepts := chart.Metadata.KubeVersion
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
