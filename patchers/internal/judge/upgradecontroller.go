package judge

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// upgradeController judges one that Rancher's final environment does not switch off. It
// tolerates every taint. That is an error only where the profile meant to be rid of it.
func (s *scene) upgradeController(pod render.Pod) (schemas.Verdict, []finding.Finding) {
	if !s.meansControllerOff() {
		obstacle := finding.Because("it tolerates every taint",
			finding.Do("set disableSystemUpgradeController in the profile"), finding.To(finding.ApplyDrainRule))
		return schemas.VerdictReturns, s.about(pod, schemas.CodeReturnsToCordoned, returnsToCordoned, obstacle)
	}
	if doubt := s.envDoubt(); doubt != nil {
		return schemas.VerdictUnknown, s.about(pod, schemas.CodeUnchecked, "cannot be judged: ", *doubt)
	}
	remedy := finding.Do("make sure that no post-renderer changes Rancher's environment")
	if s.OutOfDate {
		remedy = finding.To(finding.RunPatch)
	}
	obstacle := finding.Because("the profile's off switch does not reach Rancher", remedy)
	found := s.about(pod, schemas.CodeReturnsToCordoned, returnsToCordoned, obstacle)
	return schemas.VerdictReturns, []finding.Finding{found[0].As(schemas.SeverityError)}
}

func (s *scene) meansControllerOff() bool {
	controller := s.Product.UpgradeController
	return controller != nil && s.profile.DisableSystemUpgradeController && s.Product.Accepts(controller.Flag, s.Binary)
}

// envDoubt says why the variable that switches the controller off is not known, if it is not.
func (s *scene) envDoubt() *finding.Obstacle {
	if i := slices.IndexFunc(s.Manifest.Untried, func(u render.Untried) bool { return u.Env }); i >= 0 {
		doubt := untriedPatch(s.Manifest.Untried[i])
		return &doubt
	}
	name := flags.Env
	if controller := s.Product.UpgradeController; controller.SettingVersions.Admits(s.Binary) {
		name = controller.SettingEnv
	}
	if variables.Unknown(s.Manifest.Env(s.Target, s.Values.Filled())[name]) {
		doubt := release.UnknownVariable(name)
		return &doubt
	}
	return s.Values.Doubt(schemas.Path{catalog.EnvKey})
}
