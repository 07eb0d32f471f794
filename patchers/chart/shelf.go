package chart

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
)

// Query is the chart that a release asks for.
type Query struct {
	Name, Version, Repository, Digest string
	Insecure                          bool
}

// Shelf finds each release's chart. Fill it first; Find is then safe for concurrent use.
type Shelf struct {
	// Puller fetches what is not on the shelf. When it is nil, no connection is opened.
	Puller *Puller

	// named are the charts that were given one by one, and stocked those found in the folders.
	named, stocked []shelved
	folders        []string

	found  memo[Query, *Chart]
	loaded memo[string, *Chart]
}

// shelved is a chart on the disk.
type shelved struct {
	name, version, path string
}

// archiveName is how helm pull and helm package name an archive.
var archiveName = regexp.MustCompile(`^(.+?)-(v?\d+\.\d+\.\d+.*)\.tgz$`)

// Add puts a chart's archive or folder on the shelf.
func (s *Shelf) Add(path string) error {
	c, err := s.load(path)
	if err == nil {
		s.named = append(s.named, shelved{c.helm.Name(), c.helm.Metadata.Version, path})
	}
	return err
}

// AddFolder puts on the shelf the archives and charts at any depth of a folder. None is loaded until it is asked for.
func (s *Shelf) AddFolder(folder string) error {
	s.folders = append(s.folders, folder)
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(folder, name)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w; give a folder of chart archives", path, errors.Unwrap(err))
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			if metadata, err := chartutil.LoadChartfile(filepath.Join(path, chartutil.ChartfileName)); err == nil {
				s.stocked = append(s.stocked, shelved{metadata.Name, metadata.Version, path})
				return fs.SkipDir
			}
		}
		if parts := archiveName.FindStringSubmatch(entry.Name()); parts != nil {
			s.stocked = append(s.stocked, shelved{parts[1], parts[2], path})
		}
		return nil
	})
}

// Find gives the chart for a release. It gives neither a chart nor an error
// when there is no folder and no Puller, and no chart of that name was added.
func (s *Shelf) Find(query Query) (*Chart, error) {
	return s.found.get(query, func() (*Chart, error) {
		path, err := s.locate(query)
		if path == "" {
			return nil, err
		}
		return s.load(path)
	})
}

func (s *Shelf) locate(query Query) (string, error) {
	if path := newest(s.named, query); path != "" {
		return path, nil
	}
	// Only the repository knows the newest version of a range, and what a digest stands for.
	pulls := s.Puller != nil && query.Repository != ""
	if path := newest(s.stocked, query); path != "" && (!pulls || isExact(query.Version) && query.Digest == "") {
		return path, nil
	}
	if pulls {
		return s.Puller.pull(query)
	}
	// The caller reports that it has another version.
	if i := slices.IndexFunc(s.named, func(c shelved) bool { return sameProduct(c.name, query.Name) }); i >= 0 {
		return s.named[i].path, nil
	}
	switch {
	case s.Puller != nil:
		return "", fmt.Errorf("%s cannot be pulled, since no Helm or OCI repository for it is among the inputs; "+
			"pass the file with its source too, or give --chart", query.chart())
	case len(s.folders) > 0:
		return "", fmt.Errorf("%s is not in %s; put it there with helm pull, or give --pull", query.chart(), strings.Join(s.folders, " or "))
	}
	return "", nil
}

func (q Query) chart() string {
	return strings.Join(strings.Fields(q.Name+" "+q.Version+" "+q.Digest), " ")
}

func (s *Shelf) load(path string) (*Chart, error) {
	return s.loaded.get(path, func() (*Chart, error) {
		c, err := LoadPath(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; give a chart's .tgz, or the folder with its Chart.yaml", path, err)
		}
		return c, nil
	})
}

// newest is the path of the chart of that very version, or else of the newest that the version admits.
func newest(charts []shelved, query Query) (path string) {
	wanted, err := semver.NewConstraint(cmp.Or(query.Version, "*"))
	var best *semver.Version
	for _, c := range charts {
		if !sameProduct(c.name, query.Name) {
			continue
		}
		if c.version == query.Version {
			return c.path
		}
		version, invalid := semver.NewVersion(c.version)
		if err == nil && invalid == nil && wanted.Check(version) && (best == nil || version.GreaterThan(best)) {
			best, path = version, c.path
		}
	}
	return path
}

func sameProduct(a, b string) bool {
	return a == b || catalog.Find(a) != nil && catalog.Find(a) == catalog.Find(b)
}

func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}
