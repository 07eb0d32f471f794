package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/farrier-io/farrier/cmd/farrier/internal/input"
	"github.com/farrier-io/farrier/cmd/farrier/internal/output"
	"github.com/farrier-io/farrier/patchers/manifests"
)

type patchCommand struct {
	planFlags
	write  bool
	format string
}

func newPatch() *cobra.Command {
	c := &patchCommand{}
	cmd := &cobra.Command{
		Use:   "patch [PATH...]",
		Short: "Apply a profile to the Rancher and Fleet HelmReleases in files and folders",
		Long: `Apply a profile to the Rancher and Fleet HelmReleases in files, folders or standard input (-).
PATH is the current folder unless you give one.

One file prints as YAML, and several as a diff with credentials hidden. A terminal
gets that diff in colour, and a coverage table. -o diff gives the exact diff, for
git apply. No file changes without -w.`,
		Example: `  farrier patch release.yaml --profile control-plane
  farrier patch --profile infra -w
  farrier patch values.yaml --values rancher --chart-version 2.13.3`,
		RunE: c.run,
	}
	c.register(cmd)
	cmd.Flags().BoolVarP(&c.write, "write", "w", false, "change the files in place")
	cmd.Flags().BoolVar(&c.options.Remove, "remove", false, "take back what patch did")
	addChoice(cmd, &c.format, "output", "o", "what to print", "yaml", "diff", "json", "markdown")
	cmd.MarkFlagsMutuallyExclusive("remove", "profile")
	return cmd
}

func (c *patchCommand) run(cmd *cobra.Command, paths []string) error {
	paths = pathsOrHere(paths)
	if c.write && slices.Contains(paths, input.Stdin) {
		return errors.New("-w cannot change standard input; name a file, or leave out -w")
	}
	set, result, err := c.planFlags.run(cmd, paths)
	if c.write && set != nil {
		resumed, failure := set.Resume()
		if failure != nil {
			return failure
		}
		if resumed {
			fmt.Fprintln(cmd.ErrOrStderr(), "finished the write of an earlier run, which was cut short")
			set, result, err = c.planFlags.run(cmd, paths)
		}
	}
	if c.write && c.consent.strict && result.Report.Fails(true) {
		result.Changes = nil
	}
	if err == nil && c.write {
		err = write(cmd.Context(), result.Changes)
	}
	if err != nil {
		return err
	}
	if err := c.print(cmd, paths, set, result); err != nil {
		return err
	}
	return c.consent.outcome(result.Report)
}

// write holds signals back, so that it ends with all files changed or none, and no temporary one.
func write(ctx context.Context, changes []manifests.Change) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if err := input.Write(ctx, changes); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return errors.New("interrupted; every file was changed first")
	}
	return nil
}

func (c *patchCommand) print(cmd *cobra.Command, paths []string, set *input.Set, result manifests.Result) error {
	stdout, stderr := output.NewPrinter(cmd.OutOrStdout()), output.NewPrinter(cmd.ErrOrStderr())
	format := c.chooseFormat(set, result, stdout.Terminal)
	switch format {
	case "json":
		return output.JSON(stdout, result.Report)
	case "markdown":
		return output.Markdown(stdout, result, c.consent.strict)
	case "yaml":
		if err := printFiles(stdout, set, result); err != nil {
			return err
		}
	case "diff":
		if err := c.printDiffs(stdout, stderr, result.Changes); err != nil {
			return err
		}
		if stdout.Terminal {
			fmt.Fprintln(stdout)
			stdout.Coverage(result.Report)
		}
	}
	stderr.Findings(result.Report)
	if c.write || stdout.Terminal && format == "diff" {
		c.conclude(stderr, cmd, paths, result)
	}
	return nil
}

// conclude counts the files, and gives the next step.
func (c *patchCommand) conclude(stderr output.Printer, cmd *cobra.Command, paths []string, result manifests.Result) {
	outcome := "would change with -w"
	if c.write {
		outcome = "changed"
	}
	fmt.Fprintln(stderr, output.Count(len(result.Changes), "file"), outcome)
	switch {
	case result.Report.Fails(c.consent.strict):
		stderr.Next("follow the fixes above, and patch again.")
	case len(result.Changes) == 0 || slices.Contains(paths, input.Stdin):
	case !c.write:
		stderr.Next("write the changes.", rerun(cmd, "patch", paths, "-w"))
	case !c.options.Remove:
		stderr.Next("run farrier check with --taint or --nodes, to see whether each pod would schedule.")
	}
}

// printDiffs redacts unless -o diff asks for the exact text: what is printed by default ends up in CI logs.
func (c *patchCommand) printDiffs(stdout, stderr output.Printer, changes []manifests.Change) error {
	exact := manifests.Diffs(changes, manifests.Change.Diff)
	diffs := exact
	if c.format != "diff" {
		diffs = manifests.Diffs(changes, manifests.Change.RedactedDiff)
	}
	for _, diff := range diffs {
		if err := stdout.Diff(diff); err != nil {
			return err
		}
	}
	if c.format == "" && !slices.Equal(diffs, exact) {
		stderr.Say("the diff hides credentials and comments; -o diff gives the exact one, for git apply")
	}
	return nil
}

func (c *patchCommand) chooseFormat(set *input.Set, result manifests.Result, terminal bool) string {
	if c.format != "" || c.write {
		return c.format
	}
	toAnother := func(change manifests.Change) bool { return change.Path != set.Files[0].Path }
	single := len(set.Files) == 1 && !set.Files[0].Found && !slices.ContainsFunc(result.Changes, toAnother)
	if single && !terminal {
		return "yaml"
	}
	return "diff"
}

// printFiles writes the named files and the changed ones as one stream.
func printFiles(w io.Writer, set *input.Set, result manifests.Result) error {
	var texts [][]byte
	changes := slices.Clone(result.Changes)
	for _, file := range set.Files {
		if i := slices.IndexFunc(changes, func(c manifests.Change) bool { return c.Path == file.Path }); i >= 0 {
			texts, changes = append(texts, changes[i].After), slices.Delete(changes, i, i+1)
		} else if !file.Found {
			texts = append(texts, file.Data)
		}
	}
	for _, change := range changes {
		texts = append(texts, change.After)
	}
	var stream []byte
	for i, text := range texts {
		if i > 0 {
			if !bytes.HasSuffix(stream, []byte("\n")) {
				stream = append(stream, '\n')
			}
			stream, text = append(stream, "---\n"...), bytes.TrimPrefix(text, []byte("\uFEFF"))
		}
		stream = append(stream, text...)
	}
	_, err := w.Write(stream)
	return err
}
