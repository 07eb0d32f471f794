package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/farrier-io/farrier/cmd/farrier/internal/input"
	"github.com/farrier-io/farrier/patchers/pods"
)

type drainRuleCommand struct {
	kubeFlags
	namespace, version string
}

func newDrainRule() *cobra.Command {
	c := &drainRuleCommand{}
	cmd := &cobra.Command{
		Use:   "drain-rule [PATH...]",
		Short: "Print a MachineDrainRule that skips system-upgrade-controller and fleet-agent",
		Long: `Print a MachineDrainRule under which Cluster API's drains skip system-upgrade-controller
and fleet-agent. Apply it in the management cluster, once in each namespace that has Machines.
It needs Cluster API 1.9 or later, and nothing in the clusters that it covers.

Its version is one that the Cluster API in the paths serves, or with no path the cluster's,
or else the newest.`,
		Example: `  farrier export drain-rule --namespace capi-clusters > drain-rule.yaml
  farrier export drain-rule clusters/management > drain-rule.yaml`,
		RunE: c.run,
	}
	c.register(cmd)
	cmd.Flags().StringVarP(&c.namespace, "namespace", "n", "fleet-default", "the `NAMESPACE` of the Machines")
	addChoice(cmd, &c.version, "api-version", "", "the version of cluster.x-k8s.io; v1beta2 needs Cluster API 1.11",
		pods.DrainRuleVersions()...)
	return cmd
}

func (c *drainRuleCommand) run(cmd *cobra.Command, paths []string) (err error) {
	if len(validation.IsDNS1123Label(c.namespace)) > 0 {
		return fmt.Errorf("--namespace %q is not a namespace's name; use lower-case letters, digits and dashes",
			c.namespace)
	}
	switch {
	case len(paths) > 0 && c.given():
		return usageError(cmd, errors.New("the version comes from the paths or from a cluster, not from both"))
	case c.version != "":
	case len(paths) > 0:
		c.version, err = repositoryDrainRuleVersion(cmd, paths)
	default:
		c.version, err = c.clusterVersion(cmd)
	}
	if err != nil {
		return err
	}
	if c.version == "" {
		c.version = pods.DrainRuleVersions()[0]
		fmt.Fprintf(cmd.ErrOrStderr(), "farrier: no Cluster API was found, so the rule is %s, the newest; "+
			"for an older one, give its repository's path, or --api-version\n", c.version)
	}
	rule, err := pods.DrainRule(c.namespace, c.version)
	if err == nil {
		_, err = cmd.OutOrStdout().Write(rule)
	}
	return err
}

func repositoryDrainRuleVersion(cmd *cobra.Command, paths []string) (string, error) {
	set, result, err := new(planFlags).run(cmd, paths)
	if err != nil {
		return "", err
	}
	var files [][]byte
	for _, file := range set.Files {
		files = append(files, file.Data)
	}
	return pods.RepositoryDrainRuleVersion(files, result.Report.Releases)
}

// clusterVersion does without a cluster that no flag asked for, as in CI or away from the VPN.
func (c *drainRuleCommand) clusterVersion(cmd *cobra.Command) (string, error) {
	live, err := input.Connect(c.kubeconfig, c.context, 5*time.Second)
	switch {
	case err == nil:
		return pods.NewestDrainRuleVersion(live.Versions(pods.DrainRuleResource)), nil
	case c.given():
		return "", err
	case !errors.Is(err, input.ErrNoCluster):
		fmt.Fprintln(cmd.ErrOrStderr(), "farrier:", err)
	}
	return "", nil
}
