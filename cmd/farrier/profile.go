package main

import (
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/schemas"
)

func newProfile() *cobra.Command {
	return group("profile", "Look profiles up",
		newProfileList(),
		profileLookUp("show", "Print a profile", func(profile *schemas.PatchProfile) ([]byte, error) {
			return yaml.Marshal(profile)
		}),
		profileLookUp("digest", "Print a profile's digest", func(profile *schemas.PatchProfile) ([]byte, error) {
			return []byte(profile.Spec.Digest() + "\n"), nil
		}),
	)
}

func newProfileList() *cobra.Command {
	var folders []string
	cmd := &cobra.Command{
		Use: "list", Short: "List the profiles and their digests", Args: usage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			profiles, err := readProfiles(cmd, folders...)
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "NAME\tDIGEST")
			for _, profile := range slices.Concat(profiles, schemas.BuiltInProfiles()) {
				fmt.Fprintf(table, "%s\t%s\n", profile.Name, profile.Spec.Digest())
			}
			return table.Flush()
		},
	}
	addProfilesFlag(cmd, &folders)
	return cmd
}

func profileLookUp(name, short string, format func(*schemas.PatchProfile) ([]byte, error)) *cobra.Command {
	var folders []string
	cmd := &cobra.Command{
		Use: name + " NAME|FILE", Short: short, Args: usage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			profile, err := findProfile(cmd, args[0], folders)
			if err != nil {
				return err
			}
			text, err := format(profile)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(text)
			}
			return err
		},
	}
	addProfilesFlag(cmd, &folders)
	return cmd
}
