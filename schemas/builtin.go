package schemas

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	}
}

func builtIn(name string, spec ProfileSpec) *PatchProfile {
	return &PatchProfile{
		TypeMeta:   metav1.TypeMeta{APIVersion: APIVersion, Kind: ProfileKind},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       spec,
	}
}
