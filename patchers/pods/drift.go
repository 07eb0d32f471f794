package pods

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/schemas"
)

// Drift says how some policies and bindings differ from an export of the profile, and is
// empty if they do not. Without a version of Kubernetes, any version of the API will do.
func Drift(objects []map[string]any, profile *schemas.PatchProfile, kubeVersion string) string {
	apis := catalog.PolicyAPIs
	if kubeVersion != "" {
		api, err := policyAPI(kubeVersion)
		if err != nil {
			return "Kubernetes " + kubeVersion + " does not serve them"
		}
		apis = []catalog.PolicyAPI{api}
	}
	wanted := map[string]any{}
	for _, m := range manifests(profile, apis[0].Version) {
		wanted[m.Kind+" "+m.Name] = plain(m.Spec)
	}
	missing := maps.Clone(wanted)
	for _, object := range objects {
		name := schemas.Path{"kind"}.Text(object) + " " + schemas.Path{"metadata", "name"}.Text(object)
		served := slices.ContainsFunc(apis, func(api catalog.PolicyAPI) bool {
			return object["apiVersion"] == registrationv1.GroupName+"/"+api.Version
		})
		switch spec, exported := wanted[name]; {
		case !exported:
			return name + " is not one of them"
		case !served:
			return name + " is not in the API version " + apis[0].Version
		case !reflect.DeepEqual(spec, plain(object["spec"])):
			return name + " differs"
		}
		delete(missing, name)
	}
	if len(missing) > 0 {
		return slices.Min(slices.Collect(maps.Keys(missing))) + " is missing"
	}
	return ""
}

// plain is a value as JSON has it.
func plain(value any) (tree any) {
	encoded, _ := json.Marshal(value) // it is a policy's spec, or was parsed
	_ = json.Unmarshal(encoded, &tree)
	return tree
}
