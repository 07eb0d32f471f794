// Command gen writes the chart's filters for pod admission from the catalog.
package main

import (
	"log"
	"os"

	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers/pods"
)

const target = "charts/farrier/files/pod-admission.yaml"

func main() {
	text, err := generate()
	if err == nil {
		err = os.WriteFile("../../"+target, text, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate() ([]byte, error) {
	text, err := yaml.Marshal(pods.Filters())
	return append([]byte("# Code generated from the catalog by make generate. DO NOT EDIT.\n"), text...), err
}
