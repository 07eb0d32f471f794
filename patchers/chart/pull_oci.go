package chart

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/registry"

	"github.com/farrier-io/farrier/patchers"
)

type ociRepository struct{}

func (ociRepository) resolve(query patchers.ChartQuery) (string, error) {
	if _, err := semver.NewConstraint(cmp.Or(query.Version, "*")); err != nil {
		return query.Version, nil //nolint:nilerr // a tag such as latest
	}
	client, name, err := connect(query)
	if err != nil {
		return "", err
	}
	tags, err := client.Tags(name)
	if err != nil {
		return "", err
	}
	return registry.GetTagMatchingVersionOrConstraint(tags, query.Version)
}

func (ociRepository) fetch(query patchers.ChartQuery) ([]byte, error) {
	client, name, err := connect(query)
	if err != nil {
		return nil, err
	}
	reference := name + ":" + query.Version
	if query.Repository.Digest != "" {
		reference = name + "@" + query.Repository.Digest
	}
	pulled, err := client.Pull(reference)
	if err != nil {
		return nil, err
	}
	return pulled.Chart.Data, nil
}

// connect also gives the chart's name in the registry.
func connect(query patchers.ChartQuery) (client *registry.Client, name string, err error) {
	options := []registry.ClientOption{
		registry.ClientOptCredentialsFile(cli.New().RegistryConfig),
		registry.ClientOptHTTPClient(&http.Client{Timeout: pullTimeout}),
		registry.ClientOptEnableCache(true),
	}
	if query.Repository.Insecure {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	client, err = registry.NewClient(options...)
	return client, strings.TrimPrefix(query.Repository.URL, registry.OCIScheme+"://"), err
}
