package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/farrier-io/farrier/cmd/farrier/internal/input"
	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/manifests"
	"github.com/farrier-io/farrier/schemas"
)

// planFlags are those that patch and check share.
type planFlags struct {
	profile  string
	profiles []string
	clusters bool
	values   string
	at       string
	charts   chartFlags
	options  patchers.Options
	consent  consentFlags
}

func (f *planFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.profile, "profile", "", "apply and pin the profile `NAME|FILE`, whatever the release's pin says")
	addProfilesFlag(cmd, &f.profiles)
	flags.BoolVar(&f.clusters, "clusters", false, "also take Rancher's and Fleet's Cluster objects that have no pin")
	addChoice(cmd, &f.values, "values", "", "treat the files as this chart's plain values", patchers.Charts()...)
	flags.StringVar(&f.at, "at", "", "with --values, the values are at this `KEY.PATH` of each file")
	f.charts.register(cmd)
	flags.StringVar(&f.options.ChartVersion, "chart-version", "", "use the rules of this chart `VERSION`")
	flags.StringVar(&f.options.FluxVersion, "flux-version", "",
		"the `VERSION` of Flux, which decides whether hooks are post-rendered")
	flags.StringSliceVar(&f.options.FluxGates, "flux-feature-gates", nil,
		"helm-controller's feature `GATES` that are on, such as UseHelm3Defaults")
	f.consent.register(cmd)
	flags.BoolVar(&f.options.IgnoreValuesFrom, "ignore-values-from", false,
		"write inline even where that may mask a Secret, an unread valuesFrom entry or valuesFiles")
}

// run gathers what the flags and paths name, and plans it. Faulty profiles
// become the result's findings.
func (f *planFlags) run(cmd *cobra.Command, paths []string) (*input.Set, manifests.Result, error) {
	defer runtime.KeepAlive(heapFloor())
	request, err := f.request(cmd)
	var faults invalidProfiles
	if errors.As(err, &faults) {
		report := schemas.Report{Releases: []schemas.ReleaseReport{}, Findings: faults}
		return &input.Set{}, manifests.Result{Report: report}, nil
	} else if err != nil {
		return nil, manifests.Result{}, err
	}
	set, err := input.Walk(paths, cmd.InOrStdin())
	if err != nil {
		return nil, manifests.Result{}, err
	}
	request.Files, request.Disk, request.Skipped = set.Files, set.Disk, set.Skipped
	result, err := f.plan(request)
	result.Report.Findings = append(result.Report.Findings, f.charts.shelf.Unused(request.Options)...)
	return set, result, err
}

func (f *planFlags) plan(request manifests.Request) (manifests.Result, error) {
	inFolder := func(file manifests.File) bool { return file.Found }
	switch {
	case f.values == "" && f.at != "":
		return manifests.Result{}, errors.New("--at needs --values, to say whose values are there")
	case f.values == "":
		return manifests.Patch(request)
	case len(request.Files) == 0 || slices.ContainsFunc(request.Files, inFolder):
		return manifests.Result{}, errors.New("--values takes files, not folders; name each values file")
	}
	at, err := schemas.ParsePath(f.at)
	if err != nil && f.at != "" {
		return manifests.Result{}, fmt.Errorf("--at: %w", err)
	}
	return manifests.PatchValues(f.values, at, request)
}

func (f *planFlags) request(cmd *cobra.Command) (request manifests.Request, err error) {
	request.Options, request.Clusters = f.options, f.clusters
	request.Allow = schemas.Consent(f.consent.allow)
	// An unset shell variable would otherwise pin the default profile, which tolerates nothing.
	if cmd.Flags().Changed("profile") && f.profile == "" {
		return request, usageError(cmd, errors.New("--profile is empty; name a profile, or leave the flag out"))
	}
	if err := f.options.Validate(); err != nil {
		return request, usageError(cmd, err)
	}
	if request.Charts, err = f.charts.finder(cmd); err != nil {
		return request, err
	}
	if request.Profiles, err = readProfiles(cmd, f.profiles...); err != nil {
		return request, err
	}
	if isProfileFile(f.profile) {
		request.Profile, err = findProfile(cmd, f.profile, nil)
	} else {
		request.ProfileName = f.profile
	}
	return request, err
}
