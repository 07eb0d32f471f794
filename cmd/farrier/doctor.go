package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/cmd/farrier/internal/input"
	"github.com/farrier-io/farrier/cmd/farrier/internal/output"
	"github.com/farrier-io/farrier/patchers/doctor"
	"github.com/farrier-io/farrier/schemas"
)

type doctorFlags struct {
	dumps, taints                             []string
	kubeconfig, context, selector, rke2Config string
	format                                    string
}

func newDoctor() *cobra.Command {
	f := doctorFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find what is stranded, what blocks a drain, and what a new taint would strand",
		Long: `Read a cluster, or a dump of one, and change nothing. Make a dump with:

  kubectl get nodes,pods,deploy,rs,sts,ds,jobs,cronjobs -A -o yaml`,
		Example: `  farrier doctor
  farrier doctor --from dump.yaml --taint dedicated=infra:NoSchedule --selector node-role.kubernetes.io/control-plane`,
		Args: usage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.dumps, "from", nil, "read a `DUMP` in YAML or JSON, or - for standard input, in place of a cluster (repeatable)")
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "reach the cluster with this `FILE`, not $KUBECONFIG or ~/.kube/config")
	flags.StringVar(&f.context, "context", "", "use this `CONTEXT` of the kubeconfig")
	flags.StringArrayVar(&f.taints, "taint", nil, "say what the taint `KEY[=VALUE]:EFFECT` would strand (repeatable)")
	flags.StringVarP(&f.selector, "selector", "l", "", "the `LABELS` of the nodes that --taint and --rke2-config are for (default all nodes)")
	flags.StringVar(&f.rke2Config, "rke2-config", "", "look for the node-taint of this `FILE`, and of FILE.d, on the nodes")
	addChoice(cmd, &f.format, "output", "o", "the format", "text", "json")
	return cmd
}

func (f doctorFlags) run(cmd *cobra.Command) error {
	if err := f.conflict(); err != nil {
		return usageError(cmd, err)
	}
	question, err := f.question(cmd)
	if err != nil {
		return err
	}
	cluster, notes := &doctor.Cluster{}, []schemas.Finding(nil)
	if len(f.dumps) > 0 {
		err = input.ReadDumps(cluster, f.dumps, cmd.InOrStdin())
	} else {
		notes, err = input.ReadCluster(cmd.Context(), cluster, f.kubeconfig, f.context)
	}
	if err != nil {
		return err
	}
	diagnosis, err := cluster.Examine(question)
	if err != nil {
		return err
	}
	diagnosis.Findings = append(diagnosis.Findings, notes...)
	return f.print(cmd, diagnosis)
}

func (f doctorFlags) conflict() error {
	switch {
	case len(f.dumps) > 0 && f.kubeconfig+f.context != "":
		return errors.New("--from reads no cluster, so it cannot go with --kubeconfig or --context")
	case f.selector != "" && len(f.taints) == 0 && f.rke2Config == "":
		return errors.New("--selector needs --taint or --rke2-config")
	}
	return nil
}

func (f doctorFlags) question(cmd *cobra.Command) (q doctor.Question, err error) {
	for _, text := range f.taints {
		taint, err := doctor.ParseTaint(text)
		if err != nil {
			return q, err
		}
		q.Taints = append(q.Taints, taint)
	}
	if f.selector != "" {
		if q.Selector, err = labels.Parse(f.selector); err != nil {
			return q, fmt.Errorf("--selector: %w; write it as for kubectl get nodes --selector", err)
		}
	}
	if f.rke2Config != "" {
		q.Registered, err = input.ReadRKE2Taints(f.rke2Config, cmd.InOrStdin())
	}
	return q, err
}

func (f doctorFlags) print(cmd *cobra.Command, diagnosis doctor.Diagnosis) (err error) {
	report := schemas.Report{Releases: []schemas.ReleaseReport{}, Findings: diagnosis.Findings}
	if f.format == "json" {
		err = output.JSON(cmd.OutOrStdout(), report)
	} else {
		output.NewPrinter(cmd.OutOrStdout()).Findings(report)
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s, %s, %s\n",
			output.Count(diagnosis.Nodes, "node"), output.Count(diagnosis.Workloads, "workload"), output.TallyFindings(report))
	}
	if err == nil && report.HasError() {
		return errFindings
	}
	return err
}
