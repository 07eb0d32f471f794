package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/farrier-io/farrier/cmd/farrier/internal/output"
	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/chart"
)

// chartFlags say where the releases' charts are.
type chartFlags struct {
	paths, folders []string
	pull           bool
	shelf          *chart.Shelf
}

func (f *chartFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.paths, "chart", nil, "a chart itself, as `ARCHIVE|DIR` (repeatable)")
	flags.StringArrayVar(&f.folders, "charts", nil, "find each release's chart in this `DIR` (repeatable)")
	flags.BoolVar(&f.pull, "pull", false, "fetch each release's chart from its Helm or OCI repository, into a cache")
}

func (f *chartFlags) finder(cmd *cobra.Command) (patchers.ChartFinder, error) {
	f.shelf = &chart.Shelf{}
	for _, path := range f.paths {
		if err := f.shelf.Add(path); err != nil {
			return nil, err
		}
	}
	for _, folder := range f.folders {
		if err := f.shelf.AddFolder(folder); err != nil {
			return nil, err
		}
	}
	if f.pull {
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("--pull has no folder for its cache: %w; set one", err)
		}
		progress := output.NewPrinter(cmd.ErrOrStderr()).Line
		f.shelf.Puller = &chart.Puller{Cache: filepath.Join(cache, "farrier", "charts"), Progress: progress}
	}
	return f.shelf, nil
}
