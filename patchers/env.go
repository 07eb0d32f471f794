package patchers

import (
	"maps"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/flags"
)

// Rancher's chart sets the container's environment from these values.
const (
	featuresKey    = "features"
	envKey         = "extraEnv"
	featuresEnv    = flags.Env
	envFeaturesKey = envKey + "." + featuresEnv
)

func envName(entry any) string {
	fields, _ := entry.(Object)
	return text(fields, "name")
}

func envValue(entry any) string {
	fields, _ := entry.(Object)
	return text(fields, "value")
}

func envHasReference(entry any) bool {
	fields, _ := entry.(Object)
	return fields["valueFrom"] != nil
}

func withEnvValue(entry any, value string) any {
	fields, _ := entry.(Object)
	fields = maps.Clone(fields)
	fields["value"] = value
	return fields
}

// env returns a copy of extraEnv, and the indexes of the entries with that name.
func (p *planner) env(name string) (entries []any, found []int) {
	entries, _ = p.get(envKey).([]any)
	for i, entry := range entries {
		if envName(entry) == name {
			found = append(found, i)
		}
	}
	return slices.Clone(entries), found
}

// ownEnv names the variables that the rules set.
func (p *planner) ownEnv() []string {
	if p.product.UpgradeController == nil {
		return nil
	}
	return []string{featuresEnv, p.product.UpgradeController.SettingEnv}
}
