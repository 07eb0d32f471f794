package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/farrier-io/farrier/patchers"
)

// buildVersion is set by the linker. Without it, Go's own stamp counts.
var buildVersion string

func version() string {
	stamped := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		stamped = cmp.Or(info.Main.Version, stamped)
	}
	return cmp.Or(buildVersion, stamped)
}

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the build, and the chart versions that it knows", Args: usage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "farrier %s (%s, %s/%s)\nknows %s\n",
				version(), runtime.Version(), runtime.GOOS, runtime.GOARCH, strings.Join(patchers.Supported(), ", "))
			return err
		},
	}
}
