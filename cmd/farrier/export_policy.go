package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/farrier-io/farrier/patchers/pods"
)

func newAdmissionPolicy() *cobra.Command {
	var name, kubeVersion string
	var folders []string
	cmd := &cobra.Command{
		Use:   "admission-policy",
		Short: "Print pod admission as MutatingAdmissionPolicies, which need no server",
		Long: `Print MutatingAdmissionPolicies under which the API server itself gives a profile to the
pods that no chart value reaches. Commit them beside Rancher, or send them to downstream
clusters with Fleet. Kubernetes serves them from 1.36, and from 1.32 behind a feature gate.`,
		Example: "  farrier export admission-policy --profile infra.yaml --kube-version 1.36 > admission.yaml",
		Args:    usage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if name == "" {
				return usageError(cmd, errors.New("--profile is empty; name a profile, or leave the flag out"))
			}
			profile, err := findProfile(cmd, name, folders)
			if err != nil {
				return err
			}
			stream, err := pods.Export(profile, kubeVersion)
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(stream)
			return err
		},
	}
	cmd.Flags().StringVar(&name, "profile", "default", "export the profile `NAME|FILE`")
	addProfilesFlag(cmd, &folders)
	cmd.Flags().StringVar(&kubeVersion, "kube-version", "", "use the API that this Kubernetes `VERSION` serves, not the newest")
	return cmd
}
