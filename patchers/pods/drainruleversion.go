package pods

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/dump"
	"github.com/farrier-io/farrier/schemas"
)

// DrainRuleResource is the MachineDrainRule's.
var DrainRuleResource = schema.GroupResource{Group: "cluster.x-k8s.io", Resource: "machinedrainrules"}

// DrainRuleVersions lists those that DrainRule can write, newest first.
func DrainRuleVersions() []string {
	var versions []string
	for _, api := range catalog.DrainRuleAPIs {
		versions = append(versions, api.Version)
	}
	return versions
}

// NewestDrainRuleVersion picks among served versions. It is empty if DrainRule can write none of them.
func NewestDrainRuleVersion(served []string) string {
	for _, version := range DrainRuleVersions() {
		if slices.Contains(served, version) {
			return version
		}
	}
	return ""
}

// RepositoryDrainRuleVersion finds a version that a repository's Cluster API serves, or
// none. It goes by the rule's CRD, or else by the versions of the core providers, or else
// by Cluster API's objects and by Rancher's releases, which bring their own Cluster API.
func RepositoryDrainRuleVersion(files [][]byte, releases []schemas.ReleaseReport) (string, error) {
	var seen sightings
	for _, data := range files {
		if bytes.Contains(data, []byte(DrainRuleResource.Group)) || bytes.Contains(data, []byte("CAPIProvider")) {
			// A file that is no manifest says nothing.
			_ = dump.Read(bytes.NewReader(data), seen.add)
		}
	}
	if len(seen.served) > 0 {
		return NewestDrainRuleVersion(seen.served), nil
	}
	if len(seen.providers) > 0 {
		return servedFrom("Cluster API", seen.providers, firstClusterAPI)
	}
	var ranchers []catalog.Version
	for _, release := range releases {
		if version, exact := catalog.ParseVersion(release.Version); exact && release.Chart == catalog.Rancher {
			ranchers = append(ranchers, version)
		}
	}
	if len(ranchers) == 0 {
		return NewestDrainRuleVersion(seen.used), nil
	}
	version, err := servedFrom("Rancher", ranchers, firstRancher)
	if err != nil && len(seen.used) == 0 {
		return "", err
	}
	return NewestDrainRuleVersion(append(seen.used, version)), nil
}

// firstRelease is the first release of some product to serve the rule in that version.
type firstRelease func(catalog.DrainRuleAPI) catalog.Version

func firstClusterAPI(api catalog.DrainRuleAPI) catalog.Version { return api.From }
func firstRancher(api catalog.DrainRuleAPI) catalog.Version    { return api.Rancher }

// servedFrom is the newest version that the oldest of some releases serves.
func servedFrom(product string, releases []catalog.Version, from firstRelease) (string, error) {
	oldest := slices.MinFunc(releases, catalog.Version.Compare)
	for _, api := range catalog.DrainRuleAPIs {
		if oldest.Compare(from(api)) >= 0 {
			return api.Version, nil
		}
	}
	first := from(catalog.DrainRuleAPIs[len(catalog.DrainRuleAPIs)-1])
	return "", fmt.Errorf("%s %s has no MachineDrainRule; upgrade it to %s or later, "+
		"or give --api-version for another Cluster API", product, oldest, first)
}

// sightings are what manifests show of Cluster API.
type sightings struct {
	// served are the versions in the rule's CRD, and used those of other objects of its group.
	served, used []string
	providers    []catalog.Version
}

func (s *sightings) add(object map[string]any) error {
	text := func(path ...string) string { return schemas.Path(path).Text(object) }
	group, version, _ := strings.Cut(text("apiVersion"), "/")
	switch kind := text("kind"); {
	case kind == "CustomResourceDefinition" && text("metadata", "name") == DrainRuleResource.String():
		for _, entry := range (schemas.Path{"spec", "versions"}).List(object) {
			if served, _ := (schemas.Path{"served"}).In(entry); served == true {
				s.served = append(s.served, schemas.Path{"name"}.Text(entry))
			}
		}
	case kind == "CoreProvider", kind == "CAPIProvider" && text("spec", "type") == "core":
		if release, exact := catalog.ParseVersion(text("spec", "version")); exact {
			s.providers = append(s.providers, release)
		}
	case group == DrainRuleResource.Group:
		s.used = append(s.used, version)
	}
	return nil
}
