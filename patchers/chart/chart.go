// Package chart finds, loads, validates and renders Helm charts, with no cluster.
// Only a Puller opens a connection.
package chart

import (
	"bytes"
	"fmt"
	"sync"
	"sync/atomic"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/farrier-io/farrier/schemas"
)

// Chart is a loaded chart, safe for concurrent use.
type Chart struct {
	helm   *helmchart.Chart
	schema func() (*schemas.Schema, error)
	// id names the chart to a worker, and in the cache of renders.
	id uint64
	// stopped is the limit that a render of this chart ran into, if any did.
	stopped atomic.Pointer[error]
}

var lastID atomic.Uint64

// Load reads a chart archive.
func Load(archive []byte) (*Chart, error) {
	return wrap(loader.LoadArchive(bytes.NewReader(archive)))
}

// LoadPath reads a chart archive or folder.
func LoadPath(path string) (*Chart, error) {
	return wrap(loader.Load(path))
}

func wrap(loaded *helmchart.Chart, err error) (*Chart, error) {
	if err != nil {
		return nil, fmt.Errorf("not a Helm chart: %w", err)
	}
	schema := sync.OnceValues(func() (*schemas.Schema, error) { return schemas.Compile(loaded.Schema) })
	return &Chart{helm: loaded, schema: schema, id: lastID.Add(1)}, nil
}

// Identity is from Chart.yaml. Links are the home page, icon and sources.
func (c *Chart) Identity() (name, version, appVersion string, links []string) {
	m := c.helm.Metadata
	return m.Name, m.Version, m.AppVersion, append([]string{m.Home, m.Icon}, m.Sources...)
}

// Defaults are the chart's own values. Callers must not change them.
func (c *Chart) Defaults() map[string]any {
	return c.helm.Values
}

// Validate checks values, over the chart's defaults, against values.schema.json.
// Helm's own validator would follow a $ref to a file or a URL.
func (c *Chart) Validate(values map[string]any) ([]schemas.Fault, error) {
	if len(c.helm.Schema) == 0 {
		return nil, nil
	}
	schema, err := c.schema()
	if err != nil {
		return nil, err
	}
	all, err := chartutil.CoalesceValues(c.helm, values)
	if err != nil {
		return nil, err
	}
	return schema.Validate(all.AsMap()), nil
}
