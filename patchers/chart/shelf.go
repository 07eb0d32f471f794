package chart

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/schemas"
)

// Shelf finds each release's chart. Fill it first; Find is then safe for concurrent use.
type Shelf struct {
	// Puller fetches what is not on the shelf. When it is nil, no connection is opened.
	Puller *Puller

	// named are the charts that were given one by one, and stocked those found in the folders.
	named, stocked []shelved
	folders        []string

	found  memo[patchers.ChartQuery, patchers.Chart]
	loaded memo[string, patchers.Chart]
	// used has the paths of the charts that were found.
	used sync.Map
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
		name, version, _, _ := c.Identity()
		s.named = append(s.named, shelved{name, version, path})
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

// Find implements patchers.ChartFinder.
func (s *Shelf) Find(query patchers.ChartQuery) (patchers.Chart, error) {
	if isExact(strings.Replace(query.Version, "_", "+", 1)) { // as an OCI tag spells it
		query.Version = strings.Replace(query.Version, "_", "+", 1)
	}
	return s.found.get(query, func() (patchers.Chart, error) {
		path, err := s.locate(query)
		if path == "" {
			return nil, err
		}
		s.used.Store(path, true)
		return s.load(path)
	})
}

func (s *Shelf) locate(query patchers.ChartQuery) (string, error) {
	if path := newest(s.named, query); path != "" {
		return path, nil
	}
	pulls := s.Puller != nil && query.Name != "" && query.Repository.URL != ""
	if pulls && query.Repository.Digest != "" {
		return s.Puller.pull(query)
	}
	// Only the repository knows the newest version of a range.
	if path := newest(s.stocked, query); path != "" && (!pulls || isExact(query.Version)) {
		return path, nil
	}
	if pulls && !query.Unversioned {
		return s.Puller.pull(query)
	}
	// The user vouches for it. If it has another version than the release, the core says so.
	for _, c := range s.named {
		if sameProduct(c.name, query.Name) || query.Name == "" && catalog.Find(c.name) != nil {
			return c.path, nil
		}
	}
	return "", s.whyMissing(query)
}

// whyMissing is nil if the shelf was not meant to have the chart.
func (s *Shelf) whyMissing(query patchers.ChartQuery) error {
	switch {
	case query.Name == "" || s.Puller == nil && len(s.folders) == 0:
		return nil
	case query.Unversioned:
		return fmt.Errorf("%s cannot be looked up without a version; give --chart or --chart-version", query.Name)
	case s.Puller != nil:
		return fmt.Errorf("%s cannot be pulled, since no Helm or OCI repository for it is among the inputs; "+
			"pass the file with its source too, or give --chart", describe(query))
	}
	folders := strings.Join(s.folders, " or ")
	return fmt.Errorf("%s is not in %s; put it there with helm pull, or give --pull", describe(query), folders)
}

// Unused reports the charts that were added one by one, and that no release has taken.
func (s *Shelf) Unused(options patchers.Options) []schemas.Finding {
	var unused []finding.Finding
	for _, c := range s.named {
		if _, used := s.used.Load(c.path); !used && !options.Remove {
			const cause = "no release uses the chart %.80q %s, so it was neither rendered nor used to validate"
			f := finding.New(schemas.CodeOptionIgnored, finding.Place{}, cause, c.name, c.version)
			unused = append(unused, f.Do("give the release's own"))
		}
	}
	return options.Reporter().Report(unused...)
}

func describe(query patchers.ChartQuery) string {
	return strings.TrimSpace(query.Name + " " + cmp.Or(query.Repository.Digest, query.Version))
}

func (s *Shelf) load(path string) (patchers.Chart, error) {
	return s.loaded.get(path, func() (patchers.Chart, error) {
		c, err := LoadPath(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; give a chart's .tgz, or the folder with its Chart.yaml", path, err)
		}
		return c, nil
	})
}

// newest is the path of the chart of that very version, or else of the newest that the version admits.
func newest(charts []shelved, query patchers.ChartQuery) (path string) {
	wanted, err := semver.NewConstraint(cmp.Or(query.Version, "*"))
	var best *semver.Version
	for _, c := range charts {
		if query.Unversioned || !sameProduct(c.name, query.Name) {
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
