package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/farrier-io/farrier/cmd/farrier/internal/input"
	"github.com/farrier-io/farrier/cmd/farrier/internal/output"
	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/postrender"
	"github.com/farrier-io/farrier/schemas"
)

type postRenderCommand struct {
	profile  string
	profiles []string
	options  postrender.Options
	consent  consentFlags
}

func newPostRender() *cobra.Command {
	c := &postRenderCommand{}
	cmd := &cobra.Command{
		Use:   "post-render",
		Short: "Apply a profile to the manifests that Helm has rendered",
		Long: "Apply a profile to rendered manifests, from standard input to standard output, " +
			"as a Helm post-renderer.",
		Example: `  helm template rancher rancher-2.13.3.tgz | farrier post-render --profile control-plane
  helm install rancher rancher-2.13.3.tgz --post-renderer farrier --post-renderer-args post-render`,
		Args: usage(cobra.NoArgs),
		RunE: c.run,
	}
	cmd.Flags().StringVar(&c.profile, "profile", schemas.DefaultProfile, "apply the profile `NAME|FILE`")
	addProfilesFlag(cmd, &c.profiles)
	addChoice(cmd, &c.options.Chart, "chart", "", "the chart, if the manifests do not show it", patchers.Charts()...)
	cmd.Flags().StringVar(&c.options.ChartVersion, "chart-version", "",
		"the chart's `VERSION`, if the manifests do not show it")
	c.consent.register(cmd)
	return cmd
}

func (c *postRenderCommand) run(cmd *cobra.Command, _ []string) error {
	profile, err := findProfile(cmd, c.profile, c.profiles)
	if err != nil {
		return err
	}
	if !cmd.Flags().Changed("profile") && len(c.profiles) == 0 {
		profile = nil // an implied one overrules nothing
	}
	c.options.Allow = schemas.Consent(c.consent.allow)
	stream, err := input.Read(input.Stdin, cmd.InOrStdin())
	if err != nil {
		return err
	}
	patched, report, err := postrender.Run(stream, profile, c.options)
	if err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	output.NewPrinter(cmd.ErrOrStderr()).Findings(report)
	if _, err := cmd.OutOrStdout().Write(patched); err != nil {
		return err
	}
	return c.consent.outcome(report)
}
