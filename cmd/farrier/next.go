package main

// A run for people ends with the one thing to do next, as a command that can be copied.

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/farrier-io/farrier/cmd/farrier/internal/input"
	"github.com/farrier-io/farrier/cmd/farrier/internal/output"
	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/starter"
	"github.com/farrier-io/farrier/schemas"
)

// here is the path of a command that is given none.
const here = "."

func pathsOrHere(paths []string) []string {
	if len(paths) == 0 {
		return []string{here}
	}
	return paths
}

// nextAfterCheck takes the earliest step that any error asks for, since that may settle the rest.
func nextAfterCheck(p output.Printer, cmd *cobra.Command, paths []string, report schemas.Report, judged bool) {
	var steps []schemas.Step
	for _, f := range report.AllFindings() {
		// Pod admission would settle a hook that cannot be judged, but so may a flag.
		onlyHook := f.Code == schemas.CodeUnchecked && f.Step == schemas.StepRunAdmission
		if f.Severity == schemas.SeverityError && !onlyHook {
			steps = append(steps, f.Step)
		}
	}
	step := schemas.StepMend
	if len(steps) > 0 {
		step = slices.Min(steps)
	}
	switch {
	case !report.HasError() && judged:
	case !report.HasError():
		p.Next("give --taint or --nodes, to see whether each pod would schedule.")
	case step == schemas.StepWriteProfile:
		nextProfile(p, cmd, paths)
	case step == schemas.StepEditProfile:
		p.Next("add the lines above to the profile, then pin it anew with farrier patch -w --profile NAME.")
	case step == schemas.StepPatch && slices.Contains(paths, input.Stdin):
		p.Next("run farrier patch -w on the files that this input comes from.")
	case step == schemas.StepPatch:
		p.Next("patch the files.", rerun(cmd, "patch", paths, "-w"))
	case step == schemas.StepRunAdmission:
		p.Next("some pods are made at run time, and need pod admission. Have Flux install Farrier with "+
			"farrier init --flux CLUSTER-FOLDER --registry HOST, and check again. Or apply what "+
			"farrier export admission-policy --profile FILE prints for your profile, and say that it runs.",
			rerun(cmd, "check", paths, "--admission"))
	default:
		p.Next("follow the fixes above, and check again.")
	}
}

// nextProfile allows for one that init has written, and that an earlier pin has kept from the release.
func nextProfile(p output.Printer, cmd *cobra.Command, paths []string) {
	first := defaultFolder.ProfilePath(starter.DefaultName)
	if _, err := os.Stat(first); err != nil {
		p.Next("write a profile for these nodes.", rerun(cmd, "init", nil))
		return
	}
	p.Next("pin your own profile.", rerun(cmd, "patch", paths, "-w", "--profile", first))
}

// rerun spells another command with the paths of this one, and those of its flags that the other takes too.
func rerun(cmd *cobra.Command, name string, paths []string, more ...string) string {
	other, _, _ := cmd.Root().Find([]string{name})
	var words []string
	if !slices.Equal(paths, []string{here}) {
		words = slices.Clone(paths)
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if other.Flags().Lookup(flag.Name) != nil && flag.Name != "output" {
			words = append(words, spell(flag)...)
		}
	})
	return commandLine(slices.Concat([]string{name}, words, more)...)
}

func spell(flag *pflag.Flag) (words []string) {
	name, values := "--"+flag.Name, []string{flag.Value.String()}
	if flag.NoOptDefVal != "" {
		return []string{strings.TrimSuffix(name+"="+values[0], "="+flag.NoOptDefVal)}
	}
	if list, isList := flag.Value.(pflag.SliceValue); isList {
		values = list.GetSlice()
	}
	for _, value := range values {
		words = append(words, name, value)
	}
	return words
}

// commandLine spells a run of farrier.
func commandLine(arguments ...string) string {
	return "farrier " + patchers.ShellWords(arguments...)
}
