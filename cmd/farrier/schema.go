package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/farrier-io/farrier/schemas"
)

func newSchema() *cobra.Command {
	return &cobra.Command{
		Use:       "schema [" + strings.Join(schemas.Names(), "|") + "]",
		Short:     "Print a JSON Schema, or list them",
		Args:      usage(cobra.MaximumNArgs(1)),
		ValidArgs: schemas.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, known := []byte(strings.Join(schemas.Names(), "\n")+"\n"), true
			if len(args) > 0 {
				text, known = schemas.JSON(args[0])
			}
			if !known {
				return fmt.Errorf("no schema is named %q; use one of %s", args[0], strings.Join(schemas.Names(), ", "))
			}
			_, err := cmd.OutOrStdout().Write(text)
			return err
		},
	}
}
