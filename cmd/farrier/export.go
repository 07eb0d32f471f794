package main

import "github.com/spf13/cobra"

func newExport() *cobra.Command {
	return group("export", "Print manifests for other tools", newAdmissionPolicy(), newDrainRule())
}
