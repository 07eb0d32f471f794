package cluster

// A repair of the feature flags needs consent, since it can switch some on for
// good. One that gives the very flags that have gone out already switches nothing on.

import (
	"maps"

	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

// FlagsAnnotation is on a values Secret. It has a digest of the feature flags that last went out.
const FlagsAnnotation = schemas.Group + "/flags"

// FlagsOut reads FlagsAnnotation. Version 0.1.0 wrote none, so there it goes by the
// Secret's one supplement and the release as stored. It is empty if nothing has gone out.
func FlagsOut(annotations map[string]string, data map[string][]byte, live patchers.Object) string {
	if noted := annotations[FlagsAnnotation]; noted != "" {
		return noted
	}
	for key, text := range data {
		var supplement map[string]any
		if keySyntax.MatchString(key) && yaml.Unmarshal(text, &supplement) == nil {
			return flagsDigest(live, supplement)
		}
	}
	return ""
}

// flagsDigest looks only where a plan writes, since a repair always does.
func flagsDigest(release patchers.Object, supplement map[string]any) string {
	tree := map[string]any{}
	maps.Copy(tree, supplement)
	inline, _ := atValues.In(release)
	inlineTree, _ := inline.(map[string]any)
	maps.Copy(tree, inlineTree)
	stated := write.ReadFlags(tree)
	return digest([]string{stated.Value, env.Value(stated.Entry)})
}

// planAllowingRepair is the plan, with consent to a repair that has gone out before.
func (in Input) planAllowingRepair() patchers.Plan {
	plan := patchers.Decide(in.Input)
	if !plan.Refused || !has(plan.Report, schemas.CodeFeaturesRepaired) {
		return plan
	}
	in.Allow = schemas.Consent{string(schemas.CodeFeaturesRepaired)}
	repaired := patchers.Decide(in.Input)
	if repaired.Refused || flagsDigest(repaired.Release, repaired.Supplement) != in.FlagsOut {
		return plan
	}
	return repaired
}
