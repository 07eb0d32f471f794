package chart

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/redact"
)

const pullTimeout = 2 * time.Minute

// Puller fetches charts with the credentials of helm repo add and helm registry login.
type Puller struct {
	// Cache is the folder that keeps the archives.
	Cache string
	// Progress gets a line before each request that may take a while.
	Progress func(line string)

	indexes  memo[string, *repo.IndexFile]
	archives memo[string, string]
}

// source is a Helm or OCI repository.
type source interface {
	// resolve gives the version that Flux would take for a range.
	resolve(patchers.ChartQuery) (version string, err error)
	fetch(patchers.ChartQuery) (archive []byte, err error)
}

// pull returns the path of the archive. A version that is in the cache takes no connection.
func (p *Puller) pull(query patchers.ChartQuery) (string, error) {
	query.Repository.URL = strings.TrimSuffix(query.Repository.URL, "/")
	path, err := p.archive(query)
	if err != nil {
		// A repository's URL may have a password in it.
		return "", errors.New(redact.Message(fmt.Sprintf("%s cannot be pulled from %s: %.300s; "+
			"check that helm pull can, or give --chart", describe(query), query.Repository.URL, err)))
	}
	return path, nil
}

func (p *Puller) archive(query patchers.ChartQuery) (path string, err error) {
	var from source = helmRepository{p}
	if registry.IsOCI(query.Repository.URL) {
		from = ociRepository{}
	}
	if !isExact(query.Version) && query.Repository.Digest == "" {
		p.report("looking up", query)
		if query.Version, err = from.resolve(query); err != nil {
			return "", err
		}
	}
	id := fmt.Appendf(nil, "%q %q %q %q", query.Repository.URL, query.Name, query.Version, query.Repository.Digest)
	key := sha256.Sum256(id)
	path = filepath.Join(p.Cache, fmt.Sprintf("%x.tgz", key))
	return p.archives.get(path, func() (string, error) {
		if _, err := LoadPath(path); err == nil && (isExact(query.Version) || query.Repository.Digest != "") {
			return path, nil
		}
		p.report("pulling", query)
		archive, err := from.fetch(query)
		if err != nil {
			return "", err
		}
		if _, err := Load(archive); err != nil {
			return "", err
		}
		return path, cmp.Or(os.MkdirAll(p.Cache, 0o700), renameio.WriteFile(path, archive, 0o600))
	})
}

func (p *Puller) report(doing string, query patchers.ChartQuery) {
	p.Progress(redact.Message(fmt.Sprintf("%s %s from %s", doing, describe(query), query.Repository.URL)))
}
