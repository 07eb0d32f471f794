package chart

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"

	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/farrier-io/farrier/patchers"
)

type helmRepository struct {
	puller *Puller
}

func (r helmRepository) resolve(query patchers.ChartQuery) (string, error) {
	listed, err := r.find(query)
	if err != nil {
		return "", err
	}
	return listed.Version, nil
}

func (r helmRepository) fetch(query patchers.ChartQuery) ([]byte, error) {
	listed, err := r.find(query)
	if err != nil {
		return nil, err
	}
	if len(listed.URLs) == 0 {
		return nil, errors.New("the index gives it no URL")
	}
	url, err := repo.ResolveReferenceURL(query.Repository.URL, listed.URLs[0])
	if err != nil {
		return nil, err
	}
	entry := configured(query.Repository.URL)
	client, _ := getter.NewHTTPGetter( // it never fails
		getter.WithURL(entry.URL), getter.WithTimeout(pullTimeout),
		getter.WithBasicAuth(entry.Username, entry.Password), getter.WithPassCredentialsAll(entry.PassCredentialsAll),
		getter.WithTLSClientConfig(entry.CertFile, entry.KeyFile, entry.CAFile),
		getter.WithInsecureSkipVerifyTLS(entry.InsecureSkipTLSverify),
	)
	archive, err := client.Get(url)
	if err != nil {
		return nil, err
	}
	digest := strings.TrimPrefix(listed.Digest, "sha256:")
	if digest != "" && digest != fmt.Sprintf("%x", sha256.Sum256(archive.Bytes())) {
		return nil, errors.New("the archive does not have the digest that the index gives")
	}
	return archive.Bytes(), nil
}

func (r helmRepository) find(query patchers.ChartQuery) (*repo.ChartVersion, error) {
	fetch := func() (*repo.IndexFile, error) { return fetchIndex(query.Repository.URL) }
	index, err := r.puller.indexes.get(query.Repository.URL, fetch)
	if err != nil {
		return nil, err
	}
	return index.Get(query.Name, query.Version)
}

func fetchIndex(url string) (*repo.IndexFile, error) {
	repository, err := repo.NewChartRepository(configured(url), getter.Getters(getter.WithTimeout(pullTimeout)))
	if err != nil {
		return nil, err
	}
	// Helm reads an index only from a file.
	if repository.CachePath, err = os.MkdirTemp("", "farrier-index-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(repository.CachePath)
	path, err := repository.DownloadIndexFile()
	if err != nil {
		return nil, err
	}
	return repo.LoadIndexFile(path)
}

// configured is what helm repo add has stored for the URL, or else the URL alone.
func configured(url string) *repo.Entry {
	if file, err := repo.LoadFile(cli.New().RepositoryConfig); err == nil {
		for _, entry := range file.Repositories {
			if entry != nil && strings.TrimSuffix(entry.URL, "/") == url {
				return entry
			}
		}
	}
	return &repo.Entry{URL: url}
}
