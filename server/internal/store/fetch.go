package store

import (
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/zeebo/blake3"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/chart"
	"github.com/farrier-io/farrier/patchers/cluster"
)

const maxArtifact = 32 << 20

var errNotFound = errors.New("is not found")

// Servers are the only URLs under which charts are fetched.
type Servers struct {
	Controller string
	// Watcher is source-watcher, which serves the ExternalArtifacts.
	Watcher string
}

// artifact is from a source's status.
type artifact struct {
	url, digest string
	external    bool
}

// fetcher talks to its servers and to nothing else: it takes only the path of
// an artifact's URL, uses no proxy and follows no redirect.
type fetcher struct {
	servers Servers
	client  *http.Client
}

func newFetcher(servers Servers) fetcher {
	return fetcher{servers, &http.Client{
		Transport:     &http.Transport{DialContext: (&net.Dialer{Timeout: 2 * time.Second}).DialContext, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       15 * time.Second,
	}}
}

func (f fetcher) fetch(a artifact) (patchers.Chart, error) {
	archive, err := f.download(a)
	if err != nil {
		return nil, err
	}
	got, err := digestLike(a.digest, archive)
	if err != nil {
		return nil, err
	}
	if got != a.digest {
		return nil, fmt.Errorf("%w: the artifact does not match its digest", cluster.ErrChartPending)
	}
	loaded, err := chart.Load(archive)
	if err != nil {
		return nil, err
	}
	return loaded, nil
}

// digestLike digests the content by the algorithm of another digest.
func digestLike(other string, content []byte) (string, error) {
	switch algorithm, _, _ := strings.Cut(other, ":"); algorithm {
	case "sha256":
		return fmt.Sprintf("sha256:%x", sha256.Sum256(content)), nil
	case "sha384":
		return fmt.Sprintf("sha384:%x", sha512.Sum384(content)), nil
	case "sha512":
		return fmt.Sprintf("sha512:%x", sha512.Sum512(content)), nil
	case "blake3":
		return fmt.Sprintf("blake3:%x", blake3.Sum256(content)), nil
	}
	return "", fmt.Errorf("its digest %.20q cannot be verified", other)
}

func (f fetcher) download(a artifact) ([]byte, error) {
	stated, err := url.Parse(a.url)
	if err != nil {
		return nil, err
	}
	server := f.servers.Controller
	if a.external {
		server = f.servers.Watcher
	}
	address, err := url.JoinPath(server, stated.EscapedPath())
	if err != nil {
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
