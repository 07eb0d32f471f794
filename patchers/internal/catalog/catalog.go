// Package catalog holds all that Farrier knows of Rancher, Fleet and Flux
// versions. The knowledge is in data/; the code here only looks it up.
package catalog

import (
	"embed"
	"fmt"
	"slices"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/schemas"
)

//go:generate go run ./internal/gen

// The products, by chart name.
const (
	Rancher    = "rancher"
	Fleet      = "fleet"
	FleetAgent = "fleet-agent"
)

// The values from which Rancher's chart sets its container's environment. Records store these keys.
const (
	FeaturesKey = "features"
	EnvKey      = "extraEnv"
)

// RancherConfig is the ConfigMap in which Rancher reads the values of the charts that it installs.
const RancherConfig = "rancher-config"

//go:embed data/*.yaml
var files embed.FS

type common struct {
	Tolerations map[string]schemas.Toleration `json:"tolerations"`
	FluxHooks   struct {
		Always     Range  `json:"always"`
		ByStrategy Range  `json:"byStrategy"`
		Gate       string `json:"gate"`
		Summary    string `json:"summary"`
	} `json:"fluxHooks"`
}

var shared = sync.OnceValue(func() *common { return mustRead[common]("common") })

// Names lists the products without reading their data.
func Names() []string {
	return []string{Rancher, Fleet, FleetAgent}
}

// Products lists the products. Callers must not change what they get.
var Products = sync.OnceValue(func() (products []*Product) {
	for _, name := range Names() {
		products = append(products, mustRead[Product](name))
	}
	return products
})

// Preload starts reading the products on another core.
var Preload = sync.OnceFunc(func() { go Products() })

// mustRead panics because the data is compiled in, and tested.
func mustRead[T common | Product | clusterData | installerData](name string) *T {
	parsed := new(T)
	text, err := files.ReadFile("data/" + name + ".yaml")
	if err == nil {
		err = yaml.UnmarshalStrict(text, parsed)
	}
	if err != nil {
		panic(fmt.Sprintf("catalog data %s: %v", name, err))
	}
	return parsed
}

// Find returns the product whose chart has that name, or nil.
func Find(chart string) *Product {
	for _, product := range Products() {
		if product.Name == chart || slices.Contains(product.Aliases, chart) {
			return product
		}
	}
	return nil
}

// Resembles says whether a name is, or is easily taken for, one of our charts'.
func Resembles(name string) bool {
	return Find(name) != nil || slices.ContainsFunc(Products(), func(p *Product) bool {
		return p.Lookalikes != nil && p.Lookalikes.MatchString(name)
	})
}
