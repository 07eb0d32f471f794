package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/farrier-io/farrier/cmd/farrier/internal/input"
	"github.com/farrier-io/farrier/cmd/farrier/internal/output"
	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/manifests"
	"github.com/farrier-io/farrier/schemas"
)

type checkCommand struct {
	planFlags
	check  patchers.Check
	nodes  string
	format string
}

func newCheck() *cobra.Command {
	c := &checkCommand{format: "text"}
	c.options.Check = &c.check
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Fail if a release is out of date, or a pod would stay Pending",
		Long: `Fail if patch would change a release, or if a pod would stay Pending on the given nodes.
PATH is the current folder unless you give one.

With --chart, --charts or --pull the chart is rendered, and its render is the
truth. Without it, Farrier's catalog answers.`,
		Example: `  farrier check --taint dedicated=infra:NoSchedule
  farrier check clusters/ --taint dedicated=infra:NoSchedule --admission -o markdown
  farrier check release.yaml --chart rancher-2.13.3.tgz --nodes nodes.yaml`,
		RunE: c.run,
	}
	c.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&c.check.Taints, "taint", nil, "every node has the taint `KEY[=VALUE]:EFFECT` (repeatable)")
	flags.StringVar(&c.nodes, "nodes", "", "the cluster's nodes, as a `FILE` from kubectl get nodes -o yaml")
	flags.BoolVar(&c.check.Admission, "admission", false, "the cluster runs farrier serve --pod-admission")
	flags.StringVar(&c.check.KubeVersion, "kube-version", "",
		"render for this Kubernetes `VERSION`, not one that the chart picks")
	addChoice(cmd, &c.format, "output", "o", "what to print", "text", "json", "markdown", "sarif")
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, paths []string) error {
	paths = pathsOrHere(paths)
	if c.nodes == input.Stdin && slices.Contains(paths, input.Stdin) {
		err := errors.New("standard input cannot hold both the nodes and the releases; name a file for one")
		return usageError(cmd, err)
	}
	if c.nodes != "" {
		nodes, err := input.ReadNodes(c.nodes, cmd.InOrStdin())
		if err != nil {
			return err
		}
		c.check.Nodes = nodes
	}
	_, result, err := c.planFlags.run(cmd, paths)
	if err == nil {
		err = c.print(cmd, paths, result)
	}
	if err != nil {
		return err
	}
	return c.consent.outcome(result.Report)
}

func (c *checkCommand) print(cmd *cobra.Command, paths []string, result manifests.Result) error {
	stdout := output.NewPrinter(cmd.OutOrStdout())
	switch c.format {
	case "json":
		return output.JSON(stdout, result.Report)
	case "markdown":
		return output.Markdown(stdout, result, c.consent.strict)
	case "sarif":
		return output.SARIF(stdout, result.Report, version(), paths[0])
	}
	judged, shown := c.nodes != "" || len(c.check.Taints) > 0, result.Report
	if !judged { // a Cluster's machine pools give verdicts all the same
		shown.Releases = slices.DeleteFunc(slices.Clone(shown.Releases), func(r schemas.ReleaseReport) bool {
			return len(r.Coverage) == 0 || r.Coverage[0].Verdict == ""
		})
		judged = len(shown.Releases) > 0 && len(shown.Releases) == len(result.Report.Releases)
	}
	stdout.Coverage(shown)
	stdout.Findings(result.Report)
	_, err := fmt.Fprintln(stdout, output.Tally(result.Report))
	nextAfterCheck(stdout, cmd, paths, result.Report, judged)
	return err
}
