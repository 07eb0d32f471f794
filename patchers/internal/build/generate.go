package build

// What kustomize-controller does to a folder before it builds it. Flux's own
// generator works only on the disk, so it is the tests' oracle.

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// fluxSpec is the part of a Flux Kustomization's spec that goes into the build.
type fluxSpec struct {
	TargetNamespace string `json:"targetNamespace"`
	NamePrefix      string `json:"namePrefix"`
	NameSuffix      string `json:"nameSuffix"`
	Patches         []struct {
		Patch  string          `json:"patch"`
		Target *types.Selector `json:"target"`
	} `json:"patches"`
	Components     []string      `json:"components"`
	Images         []types.Image `json:"images"`
	CommonMetadata metadata      `json:"commonMetadata"`
}

type metadata struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

// prepareKustomizations leaves out what cannot be had, and adds what Flux does.
func (j job) prepareKustomizations() (flux fluxSpec, err error) {
	for name, entries := range j.Omit {
		if err := j.rewrite(name, func(k *types.Kustomization) { omit(k, entries) }); err != nil {
			return flux, err
		}
	}
	if j.Flux == nil {
		return flux, nil
	}
	if err := json.Unmarshal(j.Flux, &flux); err != nil {
		return flux, err
	}
	own := kustomizationNames[0]
	for _, name := range kustomizationNames {
		if _, exists := j.Files[path.Join(j.Folder, name)]; exists {
			own = name
			break
		}
	}
	return flux, j.rewrite(path.Join(j.Folder, own), func(k *types.Kustomization) {
		k.Resources = append(k.Resources, j.Generated...)
		flux.addTo(k)
	})
}

func (j job) rewrite(name string, change func(*types.Kustomization)) (err error) {
	var k types.Kustomization
	if err := yaml.Unmarshal(j.Files[name], &k); err != nil {
		return err
	}
	change(&k)
	// kustomize refuses a kustomization that is empty, and Flux does not.
	k.MetaData = &types.ObjectMeta{Name: "build"}
	j.Files[name], err = json.Marshal(k)
	return err
}

func omit(k *types.Kustomization, entries []string) {
	omitted := func(entry string) bool { return slices.Contains(entries, entry) }
	k.FixKustomization()
	k.Resources, k.Components = slices.DeleteFunc(k.Resources, omitted), slices.DeleteFunc(k.Components, omitted)
	k.HelmCharts = nil
}

func (f fluxSpec) addTo(k *types.Kustomization) {
	k.Namespace = cmp.Or(f.TargetNamespace, k.Namespace)
	k.NamePrefix, k.NameSuffix = cmp.Or(f.NamePrefix, k.NamePrefix), cmp.Or(f.NameSuffix, k.NameSuffix)
	k.Components = append(k.Components, f.Components...)
	for _, p := range f.Patches {
		k.Patches = append(k.Patches, types.Patch{Patch: p.Patch, Target: p.Target})
	}
	for _, image := range f.Images {
		i := slices.IndexFunc(k.Images, func(own types.Image) bool { return own.Name == image.Name })
		if i < 0 {
			k.Images = append(k.Images, image)
			continue
		}
		k.Images[i].NewName = cmp.Or(image.NewName, k.Images[i].NewName)
		if image.NewTag != "" || image.Digest != "" {
			k.Images[i].NewTag, k.Images[i].Digest = image.NewTag, image.Digest
		}
	}
}
