package rules

// Rancher keeps some values after they have gone from its chart's. Writing over
// them could strand pods that run, so they are reported, with the way to clear them.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/schemas"
)

func remembered(in Input, planned Planned) []finding.Finding {
	rancher := catalog.Find(catalog.Rancher)
	var kept []catalog.Value
	for _, value := range rancher.Values {
		gave := in.Earlier.Touches(value.Key) || slices.Contains(in.Site.Remembered, value.Key)
		if value.ConfigKey != "" && gave && planned.Values.Get(value.Key) == nil {
			kept = append(kept, value)
		}
	}
	findings := KeptValues(in.Release.At(), kept)
	setting := rancher.UpgradeController.SettingEnv
	if slices.Contains(in.Earlier.Set[catalog.EnvKey], setting) && len(env.Find(atEnv.List(planned.Values.Typed), setting)) == 0 {
		findings = append(findings, KeptSetting(in.Release.At()))
	}
	return findings
}

// KeptValues reports values that Rancher goes on using.
func KeptValues(at finding.Place, kept []catalog.Value) []finding.Finding {
	if len(kept) == 0 {
		return nil
	}
	keys := make([]string, len(kept))
	for i, value := range kept {
		keys[i] = value.Key
	}
	return []finding.Finding{finding.New(schemas.CodeSettingRemembered, at,
		"Rancher goes on using the last %s that it was given", finding.Sentence(keys)).
		Do("to change that, set your own, with every taint that those pods need")}
}

// KeptSetting reports that version management stays off.
func KeptSetting(at finding.Place) finding.Finding {
	controller := catalog.Find(catalog.Rancher).UpgradeController
	return finding.New(schemas.CodeSettingRemembered, at, "Rancher keeps version management off after %s is gone", controller.SettingEnv).
		Do("once this is applied, clear it with: %s", controller.ClearCommand())
}
