package store

import (
	_ "crypto/sha256" // The digests that Flux uses.
	_ "crypto/sha512"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/chart"
	"github.com/farrier-io/farrier/patchers/cluster"
)

const maxArtifact = 32 << 20

var errNotFound = errors.New("is not found")

// artifact is from a source's status.
type artifact struct {
	url, digest string
}

// fetcher talks to source-controller and to nothing else: it takes only the
// path of an artifact's URL, uses no proxy and follows no redirect.
type fetcher struct {
	base   string
	client *http.Client
}

func newFetcher(base string) fetcher {
	return fetcher{base, &http.Client{
		Transport:     &http.Transport{DialContext: (&net.Dialer{Timeout: 2 * time.Second}).DialContext, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       15 * time.Second,
	}}
}

func (f fetcher) fetch(a artifact) (patchers.Chart, error) {
	want, err := digest.Parse(a.digest)
	if err != nil {
		return nil, fmt.Errorf("its digest cannot be verified: %w", err)
	}
	archive, err := f.download(a.url)
	if err != nil {
		return nil, err
	}
	if want.Algorithm().FromBytes(archive) != want {
		return nil, fmt.Errorf("%w: the artifact does not match its digest", cluster.ErrChartPending)
	}
	loaded, err := chart.Load(archive)
	if err != nil {
		return nil, err
	}
	return loaded, nil
}

func (f fetcher) download(address string) ([]byte, error) {
	stated, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	if address, err = url.JoinPath(f.base, stated.EscapedPath()); err != nil {
		return nil, err
	}
	response, err := f.client.Get(address)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusNotFound:
		return nil, fmt.Errorf("%s %w", address, errNotFound)
	default:
		return nil, fmt.Errorf("%s answers %s", address, response.Status)
	}
	archive, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxArtifact))
	if tooLarge := (*http.MaxBytesError)(nil); errors.As(err, &tooLarge) {
		return nil, fmt.Errorf("it is over %d MiB", maxArtifact>>20)
	}
	return archive, err
}
