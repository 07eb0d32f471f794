package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/cmd/farrier/internal/input"
	"github.com/farrier-io/farrier/cmd/farrier/internal/output"
	"github.com/farrier-io/farrier/patchers/doctor"
	"github.com/farrier-io/farrier/schemas"
)

type doctorCommand struct {
	kube                          kubeFlags
	consent                       consentFlags
	question                      doctor.Question
	dumps, taints                 []string
	selector, rke2Config, drainer string
	format                        string
}

// kubeFlags choose a live cluster.
type kubeFlags struct {
	kubeconfig, context string
}

func (f *kubeFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.kubeconfig, "kubeconfig", "",
		"reach the cluster with this `FILE`, not $KUBECONFIG or ~/.kube/config")
	cmd.Flags().StringVar(&f.context, "context", "", "use this `CONTEXT` of the kubeconfig")
}

func (f *kubeFlags) given() bool {
	return f.kubeconfig+f.context != ""
}

func newDoctor() *cobra.Command {
	c := &doctorCommand{format: "text"}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find what holds a pod or a node, and rehearse a drain or a new taint",
		Long: `Read a cluster, or a dump of one, and change nothing. Make a dump with:

  kubectl get nodes,ns,pods,deploy,rs,sts,ds,jobs,cronjobs,pdb,pv,pc -A -o yaml`,
		Example: `  farrier doctor
  farrier doctor --drain worker-1
  farrier doctor --roll --selector node-role.kubernetes.io/control-plane
  farrier doctor --from dump.yaml --taint dedicated=infra:NoSchedule --selector pool=infra`,
		Args: usage(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.kube.register(cmd)
	c.consent.register(cmd)
	flags, q := cmd.Flags(), &c.question
	flags.StringArrayVar(&c.dumps, "from", nil, "read a `DUMP` in YAML or JSON, or - for standard input; "+
		"beside a cluster only if --kubeconfig or --context names one (repeatable)")
	flags.StringArrayVar(&q.Drain, "drain", nil,
		"rehearse the drain of this `NODE`; several are drained together (repeatable)")
	flags.BoolVar(&q.Roll, "roll", false, "rehearse a drain of each selected node in turn")
	addChoice(cmd, &c.drainer, "drainer", "",
		"what drains (default cluster-api for its Machines' nodes, or else kubectl)",
		string(schemas.DrainerClusterAPI), string(schemas.DrainerKubectl))
	flags.BoolVar(&q.Force, "force", false, "kubectl drain is given --force")
	flags.BoolVar(&q.DeleteEmptyDirData, "delete-emptydir-data", false, "kubectl drain is given --delete-emptydir-data")
	flags.StringArrayVar(&c.taints, "taint", nil, "say what the taint `KEY[=VALUE]:EFFECT` would strand (repeatable)")
	flags.StringVar(&c.rke2Config, "rke2-config", "",
		"look for the node-taint of this `FILE`, and of FILE.d, on the nodes")
	flags.StringVarP(&c.selector, "selector", "l", "",
		"the `LABELS` of the nodes that --roll, --taint and --rke2-config are for (default all nodes)")
	addChoice(cmd, &c.format, "output", "o", "the format", "text", "json", "markdown")
	return cmd
}

func (c *doctorCommand) run(cmd *cobra.Command) error {
	if err := c.conflict(); err != nil {
		return usageError(cmd, err)
	}
	if err := c.parseQuestion(cmd); err != nil {
		return err
	}
	cluster, err := c.read(cmd)
	if err != nil {
		return err
	}
	diagnosis, err := cluster.Examine(c.question)
	if err != nil {
		return err
	}
	report := schemas.Report{
		Releases: []schemas.ReleaseReport{}, Findings: diagnosis.Findings, Drains: diagnosis.Drains,
	}
	tally := fmt.Sprintf("%s, %s, %s", output.Count(diagnosis.Nodes, "node"),
		output.Count(diagnosis.Workloads, "workload"), output.TallyFindings(report))
	if err := c.print(output.NewPrinter(cmd.OutOrStdout()), report, tally); err != nil {
		return err
	}
	return c.consent.outcome(report)
}

func (c *doctorCommand) conflict() error {
	switch q := c.question; {
	case q.Roll && len(q.Drain) > 0:
		return errors.New("--roll takes its nodes from --selector, so it cannot go with --drain")
	case c.selector != "" && !q.Roll && len(c.taints) == 0 && c.rke2Config == "":
		return errors.New("--selector needs --roll, --taint or --rke2-config")
	case len(c.taints) > 0 && (q.Roll || len(q.Drain) > 0):
		return errors.New("a drain is rehearsed on the nodes as they are, so it cannot go with --taint; " +
			"run one and then the other")
	}
	return nil
}

func (c *doctorCommand) parseQuestion(cmd *cobra.Command) (err error) {
	q := &c.question
	q.Drainer, q.Allow = schemas.Drainer(c.drainer), schemas.Consent(c.consent.allow)
	for _, text := range c.taints {
		taint, err := doctor.ParseTaint(text)
		if err != nil {
			return err
		}
		q.Taints = append(q.Taints, taint)
	}
	if c.selector != "" {
		if q.Selector, err = labels.Parse(c.selector); err != nil {
			return fmt.Errorf("--selector: %w; write it as for kubectl get nodes --selector", err)
		}
	}
	if c.rke2Config != "" {
		q.Registered, err = input.ReadRKE2Taints(c.rke2Config, cmd.InOrStdin())
	}
	return err
}

// read takes the dumps last, so that an object in one stands in for the live one.
func (c *doctorCommand) read(cmd *cobra.Command) (*doctor.Cluster, error) {
	progress := output.NewPrinter(cmd.ErrOrStderr()).StartProgress("object")
	defer progress.Stop()
	cluster := &doctor.Cluster{Progress: progress.Add}
	if len(c.dumps) == 0 || c.kube.given() {
		live, err := input.Connect(c.kube.kubeconfig, c.kube.context, time.Minute)
		if errors.Is(err, input.ErrNoCluster) {
			return nil, fmt.Errorf("%w; give --kubeconfig, or --from a dump", err)
		}
		if err != nil {
			return nil, err
		}
		if err := live.Read(cmd.Context(), cluster); err != nil {
			return nil, err
		}
	}
	return cluster, input.ReadDumps(cluster, c.dumps, cmd.InOrStdin())
}

func (c *doctorCommand) print(stdout output.Printer, report schemas.Report, tally string) error {
	switch c.format {
	case "json":
		return output.JSON(stdout, report)
	case "markdown":
		return output.Diagnosis(stdout, report, tally, report.Fails(c.consent.strict))
	}
	stdout.Drains(report)
	stdout.Findings(report)
	_, err := fmt.Fprintln(stdout, tally)
	return err
}
