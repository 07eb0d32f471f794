package rules

// Rancher ignores every flag if one has a name that its version lacks, or a value
// that is no boolean. A version newer than the catalog may have further names, but
// nothing proves it.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

const dropsAll = "Rancher would ignore every flag"

// checkFlags checks one string of the user's. Alone says that nothing will be added to it.
func checkFlags(in Input, key schemas.Path, typed, filled string, alone bool) []finding.Finding {
	if typed == "" {
		return nil
	}
	invalid := func(format string, args ...any) finding.Finding {
		return in.Values.Finding(schemas.CodeFeaturesInvalid, key, format+", and "+dropsAll, args...)
	}
	typedList, list := flags.Parse(typed), flags.Parse(filled)
	mayBeEmpty := filled == "" || len(list) == 1 && variables.WhollyUnknown(filled)
	switch {
	case len(typedList) > 0 && mayBeEmpty && !alone:
		f := invalid("the flags are a ${...} variable that may be empty, which would leave a stray comma")
		return []finding.Finding{f.Do("give it a flag as its default").Fix(finding.To(finding.UseClusterMode))}
	case typedList.String() == typed && list.String() != filled:
		f := invalid("a ${...} variable leaves a space or a stray comma in the flags")
		return []finding.Finding{f.Do("correct its value or its default")}
	}
	var findings []finding.Finding
	for i, flag := range list {
		_, isBoolean := flag.Enabled()
		code, obstacle := checkName(in, flag.Name)
		switch {
		case variables.Unknown(flag.Name) || code == "" && variables.Unknown(flag.Value):
			f := in.Values.Finding(schemas.CodeVariableUnchecked, key,
				"the flags hold a ${...} variable, which is left as typed and not checked")
			findings = append(findings, f.Do("make sure that it is never empty or misspelt, or %s", dropsAll))
		// A Secret's text may be anything.
		case code != "" && !isBoolean && (in.Values.FromSecret(key) || code == schemas.CodeFeatureUnproven):
			findings = append(findings, invalid("flag %d is not NAME=true or NAME=false", i+1).Do("correct it"))
		case code != "":
			f := in.Values.Finding(code, key, "%s", obstacle.Cause.Text).Fix(obstacle.Remedies...)
			f.Flag = flag.Name
			findings = append(findings, f)
		case !isBoolean:
			f := invalid("the flag %s is neither true nor false", flag.Name)
			findings = append(findings, f.Do("write %s=true or %[1]s=false", flag.Name))
		}
	}
	return findings
}

// checkName gives no code for a name that this version is known to accept.
func checkName(in Input, name string) (schemas.Code, finding.Obstacle) {
	if in.Product.Accepts(name, in.Binary) && in.Product.Accepts(name, in.Running) {
		return "", finding.Obstacle{}
	}
	wellFormed := name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
	if in.Newer() && wellFormed && !in.Product.Dropped(name, in.Running) {
		const unproven = "Rancher %s has no feature %.80q, and if %s has none either, %s"
		cause := fmt.Sprintf(unproven, in.Binary, name, in.Running, dropsAll)
		obstacle := finding.Because(cause, finding.Do("correct the name"), in.allow(schemas.CodeFeatureUnproven))
		return schemas.CodeFeatureUnproven, obstacle
	}
	remedy := finding.Do("correct the name, or delete the flag")
	if versions, known := in.Product.Features[name]; known {
		remedy = finding.Do("it exists in %s, so delete it here", versions)
	}
	cause := fmt.Sprintf("Rancher %s has no feature %.80q, and %s", in.Running, name, dropsAll)
	return schemas.CodeFeaturesInvalid, finding.Because(cause, remedy)
}

// flagConflicts finds planned flags that are valid alone, and stop Rancher together.
func flagConflicts(in Input, planned Planned) []finding.Finding {
	if in.Product.Features == nil {
		return nil
	}
	stated := write.ReadFlags(planned.Values.Filled())
	off, _ := in.Product.FlagsOff(stated.Effective(), in.Running)
	isOff := func(name string) bool { return slices.Contains(off, name) }
	var findings []finding.Finding
	for _, conflict := range in.Product.Conflicts {
		applies := conflict.Versions.Admits(in.Running) && isOff(conflict.Flag)
		if applies && !slices.ContainsFunc(conflict.UnlessOff, isOff) {
			f := planned.Values.Finding(schemas.CodeFeaturesInvalid, flagsKey(stated),
				"with %s=false, %s", conflict.Flag, conflict.Effect)
			findings = append(findings, f.Do("delete that flag").Do("set %s=false too", conflict.UnlessOff[0]))
		}
	}
	return findings
}
