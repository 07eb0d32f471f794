package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/farrier-io/farrier/patchers/pods"
)

func newDrainRule() *cobra.Command {
	namespace, version := "", "v1beta1"
	cmd := &cobra.Command{
		Use:   "drain-rule",
		Short: "Print a MachineDrainRule that skips system-upgrade-controller and fleet-agent",
		Long: `Print a MachineDrainRule under which Cluster API's drains skip system-upgrade-controller
and fleet-agent. Apply it in the management cluster, once in each namespace that has Machines.
It needs Cluster API 1.9 or later, and nothing in the clusters that it covers.`,
		Example: "  farrier export drain-rule --namespace capi-clusters > drain-rule.yaml",
		Args:    usage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(validation.IsDNS1123Label(namespace)) > 0 {
				return fmt.Errorf("--namespace %q is not a namespace's name; use lower-case letters, digits and dashes", namespace)
			}
			rule, err := pods.DrainRule(namespace, version)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(rule)
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&namespace, "namespace", "n", "fleet-default", "the `NAMESPACE` of the Machines")
	addChoice(cmd, &version, "api-version", "", "the version of cluster.x-k8s.io; v1beta2 needs Cluster API 1.11", "v1beta1", "v1beta2")
	return cmd
}
