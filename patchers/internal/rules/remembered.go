package rules

// Rancher keeps some values after they have gone from its chart's. Writing over
// them could strand pods that run, so they are reported, with the way to clear them.

import (
	"maps"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

func remembered(in Input, planned Planned) []finding.Finding {
	rancher := catalog.Find(catalog.Rancher)
	set, replaced := slices.Collect(maps.Keys(in.Earlier.Set)), slices.Collect(maps.Keys(in.Earlier.Was))
	given := slices.Concat(set, replaced, in.Site.Remembered)
	findings := KeptValues(in.Release.At(), given, planned.Values.Typed)
	setting := rancher.UpgradeController.SettingEnv
	wasSet := slices.Contains(in.Earlier.Set[catalog.EnvKey], setting)
	if wasSet && len(env.Find(atEnv.List(planned.Values.Typed), setting)) == 0 {
		findings = append(findings, KeptSetting(in.Release.At()))
	}
	return findings
}

// KeptValues reports those of the given keys that the values no longer have, and that Rancher goes on using.
func KeptValues(at finding.Place, given []string, tree values.Tree) []finding.Finding {
	var lists, entries []string
	for _, value := range catalog.Find(catalog.Rancher).Values {
		present, _ := values.Get(tree, values.Key(value.Key))
		switch {
		case value.ConfigKey == "":
		case value.Field != catalog.FieldTolerations:
			entries = append(entries, vanishedEntries(value.Key, given, present)...)
		case present == nil && slices.Contains(given, value.Key):
			lists = append(lists, value.Key)
		}
	}
	var findings []finding.Finding
	if len(lists) > 0 {
		findings = append(findings, finding.New(schemas.CodeSettingRemembered, at,
			"Rancher goes on using the last %s that it was given", finding.Sentence(lists)).
			Do("to change that, set your own, with every taint that those pods need"))
	}
	if len(entries) > 0 {
		const problem = "Rancher merges maps with those that it was given before, so it goes on using %s"
		findings = append(findings, finding.New(schemas.CodeSettingRemembered, at, problem, finding.Sentence(entries)).
			Do("to clear that, set each to null in the same commit"))
	}
	return findings
}

// vanishedEntries lists the given keys that were entries of a map, and are not now. A null counts as an entry.
func vanishedEntries(key string, given []string, present any) []string {
	vanished := slices.DeleteFunc(slices.Clone(given), func(entry string) bool {
		return !strings.HasPrefix(entry, key+".") && !strings.HasPrefix(entry, key+"[")
	})
	names, _ := present.(values.Tree)
	for name := range names {
		isPresent := func(entry string) bool { return entry == values.Key(key).Child(name).String() }
		vanished = slices.DeleteFunc(vanished, isPresent)
	}
	slices.Sort(vanished)
	return slices.Compact(vanished)
}

// KeptSetting reports that version management stays off.
func KeptSetting(at finding.Place) finding.Finding {
	controller := catalog.Find(catalog.Rancher).UpgradeController
	const problem = "Rancher keeps version management off after %s is gone"
	return finding.New(schemas.CodeSettingRemembered, at, problem, controller.SettingEnv).
		Do("once this is applied, clear it with: %s", controller.ClearCommand())
}
