package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/farrier-io/farrier/cmd/farrier/internal/output"
	"github.com/farrier-io/farrier/patchers/starter"
	"github.com/farrier-io/farrier/schemas"
)

func (c *initCommand) fluxFiles(profile *schemas.PatchProfile) ([]starter.File, error) {
	for _, cluster := range c.clusters {
		if info, err := os.Stat(cluster); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("%s: no such folder; give --flux the folder that the cluster's Flux applies, "+
				"such as clusters/prod", cluster)
		}
	}
	inRepository, err := fromRepositoryRoot(string(c.folder))
	if err != nil {
		return nil, err
	}
	install := starter.Install{
		Profile: profile, Registry: c.registry, Version: chartVersion(), InRepository: inRepository,
	}
	return c.folder.FluxFiles(install, c.clusters)
}

// fromRepositoryRoot spells a path as Flux wants it. Outside Git, the current folder counts as the root.
func fromRepositoryRoot(path string) (string, error) {
	root, err := os.Getwd()
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	for dir := root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			root = dir
			break
		}
	}
	relative, err := filepath.Rel(root, path)
	if err != nil || !filepath.IsLocal(relative) {
		return "", fmt.Errorf("%s is outside the repository, where Flux cannot read it; name a folder within", path)
	}
	return filepath.ToSlash(relative), nil
}

// printFluxSteps lists what is left to do by hand, since init changes no file.
func (c *initCommand) printFluxSteps(p output.Printer) {
	if len(c.clusters) == 0 {
		return
	}
	var steps []string
	for _, cluster := range c.clusters {
		for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
			path := filepath.Join(cluster, name)
			if _, err := os.Stat(path); err == nil {
				steps = append(steps, "Add farrier.yaml to the resources of "+path+".")
			}
		}
	}
	p.Say("Before you commit:")
	p.Notes(append(steps,
		"Push Farrier's image and chart, version "+chartVersion()+", to that registry, as docs/cluster.md shows.",
		"Add farrier-profiles to the dependsOn of the Kustomization that applies Rancher or Fleet."))
}

// chartVersion is the one with which make dist packs the chart beside this build.
func chartVersion() string {
	if buildVersion == "" {
		return starter.ChartVersion
	}
	version, _, _ := strings.Cut(strings.TrimPrefix(buildVersion, "v"), "+")
	return version
}
