package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server/cluster"
)

// newGuard is the chart's hook before an uninstall, or an upgrade or rollback that leaves no controller.
func newGuard() *cobra.Command {
	return &cobra.Command{
		Use: "guard", Short: "Fail while a release depends on the service", Hidden: true, Args: usage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, _, err := ownCluster()
			if err != nil {
				return err
			}
			names, err := cluster.Dependents(cmd.Context(), config)
			if err != nil || len(names) == 0 {
				return err
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "farrier: the controller must stay while releases are opted in: %s; remove their label %s first\n",
				strings.Join(names, ", "), schemas.EnabledLabel)
			return errFindings
		},
	}
}
