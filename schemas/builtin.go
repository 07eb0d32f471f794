package schemas

import (
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// DefaultProfile names the profile of a release that has no pin.
const DefaultProfile = "default"

// BuiltInProfiles returns the profiles that need no file. Releases pin their
// digests, so they never change.
func BuiltInProfiles() []*PatchProfile {
	return []*PatchProfile{
		builtIn(DefaultProfile, ProfileSpec{
			DisableSystemUpgradeController: true,
			Drain:                          Drain{SkipFleetAgent: true},
		}),
		builtIn("control-plane", ProfileSpec{
			DisableSystemUpgradeController: true,
			Tolerations: []Toleration{
				{Key: "node-role.kubernetes.io/control-plane", Operator: "Exists", Effect: "NoSchedule"},
				{Key: "node-role.kubernetes.io/etcd", Operator: "Exists", Effect: "NoExecute"},
				{Key: "CriticalAddonsOnly", Operator: "Exists"},
			},
			HelmOperations: HelmOperations{TolerateControlPlaneTaints: true},
			Drain:          Drain{SkipFleetAgent: true},
		}),
		builtIn("minimal", ProfileSpec{}),
	}
}

// sharedBuiltIns are only read.
var sharedBuiltIns = sync.OnceValue(BuiltInProfiles)

// builtInSpecs are by digest, which takes far longer to work out than a spec takes to compare.
var builtInSpecs = sync.OnceValue(func() map[string]*ProfileSpec {
	specs := map[string]*ProfileSpec{}
	for _, profile := range BuiltInProfiles() {
		specs[profile.Spec.digest()] = &profile.Spec
	}
	return specs
})

// FindProfile looks a pin up among the profiles, strongest first, and then the
// built-in ones. Failing the pin's digest, it gives the first of that name, or nil. Callers must not change it.
func FindProfile(profiles []*PatchProfile, pin Pin) (profile *PatchProfile, matches bool) {
	for _, candidate := range slices.Concat(profiles, sharedBuiltIns()) {
		if candidate.Name != pin.Name {
			continue
		}
		if pin.Digest == "" || pin.Digest == candidate.Spec.Digest() {
			return candidate, true
		}
		if profile == nil {
			profile = candidate
		}
	}
	return profile, false
}

func builtIn(name string, spec ProfileSpec) *PatchProfile {
	return &PatchProfile{
		TypeMeta:   metav1.TypeMeta{APIVersion: APIVersion, Kind: ProfileKind},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       spec,
		Origin:     Origin{BuiltIn: true},
	}
}
