package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/cmd/farrier/internal/input"
	"github.com/farrier-io/farrier/cmd/farrier/internal/output"
	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/starter"
	"github.com/farrier-io/farrier/schemas"
)

const (
	defaultFolder starter.Folder = "farrier"

	upgradeControllerFlag = "disable-upgrade-controller"
)

type initCommand struct {
	kube                  kubeFlags
	folder                starter.Folder
	name, nodes, selector string
	taints                []string
	controllerOff         bool
	clusters              []string
	registry              string
}

func newInit() *cobra.Command {
	c := &initCommand{folder: defaultFolder}
	cmd := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a first profile, for your taints or your nodes",
		Long: `Write a profile that tolerates the given taints, or the lasting taints of the
nodes. With neither --taint nor --nodes, it reads the nodes of the live cluster.

The files go in FOLDER, which is farrier unless you give one. None is overwritten.`,
		Example: `  farrier init --taint dedicated=infra:NoSchedule
  farrier init --selector node-role.kubernetes.io/control-plane
  farrier init --nodes nodes.yaml --flux clusters/prod --registry registry.example.com`,
		Args: usage(cobra.MaximumNArgs(1)),
		RunE: c.run,
	}
	c.kube.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&c.taints, "taint", nil, "tolerate `KEY[=VALUE]:EFFECT` (repeatable)")
	flags.StringVar(&c.nodes, "nodes", "", "the cluster's nodes, as a `FILE` from kubectl get nodes -o yaml")
	flags.StringVarP(&c.selector, "selector", "l", "", "take only the nodes with these `LABELS`")
	flags.StringVar(&c.name, "name", starter.DefaultName, "the profile's `NAME`")
	flags.BoolVar(&c.controllerOff, upgradeControllerFlag, false,
		"switch system-upgrade-controller off (default: only under Cluster API)")
	flags.StringArrayVar(&c.clusters, "flux", nil,
		"have Flux install Farrier in the cluster that applies this `DIR` (repeatable)")
	flags.StringVar(&c.registry, "registry", "",
		"with --flux, the `HOST[/PATH]` to which you push Farrier's image and chart")
	return cmd
}

func (c *initCommand) run(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		c.folder = starter.Folder(filepath.ToSlash(args[0]))
	}
	if err := c.conflict(); err != nil {
		return usageError(cmd, err)
	}
	profile, files, notes, err := c.profile(cmd)
	if err != nil {
		return err
	}
	if len(files) == 0 { // an earlier run was told the taints
		c.taints = starter.Taints(profile)
	}
	if len(c.clusters) > 0 {
		flux, err := c.fluxFiles(profile)
		if err != nil {
			return err
		}
		files = append(files, flux...)
	}
	created, err := input.Create(files)
	if err != nil {
		return err
	}
	stdout := output.NewPrinter(cmd.OutOrStdout())
	for _, path := range created {
		stdout.Line("wrote " + path)
		if path == c.folder.ProfilePath(c.name) {
			stdout.Notes(notes)
		}
	}
	c.printFluxSteps(stdout)
	stdout.Next("patch the releases, and check them.", c.nextCommands()...)
	return nil
}

func (c *initCommand) conflict() error {
	switch {
	case c.nodes != "" && c.kube.given():
		return errors.New("--nodes stands in for a cluster, so it cannot go with --kubeconfig or --context")
	case len(c.clusters) > 0 && c.registry == "":
		return errors.New("--flux needs --registry, since no image or chart of Farrier's is published")
	case len(c.clusters) == 0 && c.registry != "":
		return errors.New("--registry needs --flux")
	}
	if info, err := os.Stat(string(c.folder)); err == nil && !info.IsDir() {
		const remedy = "name a folder for the profile, as in farrier init infrastructure/farrier"
		return fmt.Errorf("%s is a file; %s", c.folder, remedy)
	}
	return nil
}

// profile makes a new one. With only --flux to go by, it takes the one that an earlier run wrote.
func (c *initCommand) profile(cmd *cobra.Command) (*schemas.PatchProfile, []starter.File, []string, error) {
	path := c.folder.ProfilePath(c.name)
	describing := []string{"taint", "nodes", "selector", "kubeconfig", "context", upgradeControllerFlag}
	described := slices.ContainsFunc(describing, cmd.Flags().Changed)
	if _, err := os.Stat(path); err == nil && len(c.clusters) > 0 && !described {
		profile, err := findProfile(cmd, path, nil)
		return profile, nil, nil, err
	}
	nodes, err := c.readNodes(cmd)
	if err != nil {
		return nil, nil, nil, err
	}
	cluster := starter.Cluster{Nodes: nodes, Taints: c.taints}
	if cmd.Flags().Changed(upgradeControllerFlag) {
		cluster.DisableUpgradeController = &c.controllerOff
	}
	profile, notes, err := starter.Profile(c.name, cluster)
	if err != nil {
		return nil, nil, nil, err
	}
	return profile, c.folder.ProfileFiles(profile), notes, nil
}

func (c *initCommand) readsCluster() bool {
	return c.nodes == "" && (len(c.taints) == 0 || c.kube.given() || c.selector != "")
}

func (c *initCommand) readNodes(cmd *cobra.Command) (nodes []*corev1.Node, err error) {
	selector, err := labels.Parse(c.selector)
	switch {
	case err != nil:
		return nil, fmt.Errorf("--selector: %w; write it as for kubectl get nodes --selector", err)
	case c.readsCluster():
		nodes, err = input.ListNodes(cmd.Context(), c.kube.kubeconfig, c.kube.context, time.Minute)
		if err != nil {
			return nil, fmt.Errorf("%w; give --taint, or --nodes with the output of kubectl get nodes -o yaml", err)
		}
	case c.nodes != "":
		if nodes, err = input.ReadNodes(c.nodes, cmd.InOrStdin()); err != nil {
			return nil, err
		}
	default:
		return nil, nil
	}
	nodes = slices.DeleteFunc(nodes, func(node *corev1.Node) bool { return !selector.Matches(labels.Set(node.Labels)) })
	if len(nodes) == 0 {
		return nil, fmt.Errorf("no node has the labels %s; kubectl get nodes --show-labels lists them", c.selector)
	}
	return nodes, nil
}

// nextCommands name the profile by its file, since a release may have a pin already.
func (c *initCommand) nextCommands() []string {
	path := c.folder.ProfilePath(c.name)
	check := []string{"check"}
	if !filepath.IsLocal(path) {
		check = append(check, "--profiles", path)
	}
	for _, taint := range c.taints {
		check = append(check, "--taint", taint)
	}
	pipe := ""
	switch {
	case c.nodes != "" && c.nodes != input.Stdin:
		check = append(check, "--nodes", c.nodes)
	case c.nodes != "" || c.readsCluster():
		kubectl := []string{"kubectl", "get", "nodes", "-o", "yaml"}
		if c.kube.kubeconfig != "" {
			kubectl = append(kubectl, "--kubeconfig", c.kube.kubeconfig)
		}
		if c.kube.context != "" {
			kubectl = append(kubectl, "--context", c.kube.context)
		}
		pipe, check = patchers.ShellWords(kubectl...)+" | ", append(check, "--nodes", input.Stdin)
	}
	return []string{commandLine("patch", "-w", "--profile", path), pipe + commandLine(check...)}
}
