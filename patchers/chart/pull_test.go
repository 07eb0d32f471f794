package chart

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/opencontainers/go-digest"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/release"
)

const user, password = "me", "hunter2"

// server is a repository on loopback that wants a password.
type server struct {
	url      string
	requests atomic.Int64
}

func serve(t *testing.T, handler http.Handler) *server {
	s := &server{}
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		if u, p, _ := r.BasicAuth(); u != user || p != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(listening.Close)
	s.url = listening.URL
	return s
}

// logIn gives Helm a configuration of its own, with credentials for the URL.
func logIn(t *testing.T, url string) {
	folder := t.TempDir()
	repositories, registries := filepath.Join(folder, "repositories.yaml"), filepath.Join(folder, "config.json")
	t.Setenv("HELM_REPOSITORY_CONFIG", repositories)
	t.Setenv("HELM_REGISTRY_CONFIG", registries)
	t.Setenv("DOCKER_CONFIG", folder)
	file := repo.NewFile()
	file.Add(&repo.Entry{Name: "mine", URL: url + "/", Username: user, Password: password})
	auth := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
	config := fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, strings.TrimPrefix(url, "http://"), auth)
	if file.WriteFile(repositories, 0o600) != nil || os.WriteFile(registries, config, 0o600) != nil {
		t.Fatal("cannot configure Helm")
	}
}

var published = []string{"2.13.3", "2.13.8", "2.14.4+up1"}

// helmServer also returns the folder that it serves.
func helmServer(t *testing.T) (*server, string) {
	folder := t.TempDir()
	for _, version := range published {
		pack(t, folder, "rancher", version)
	}
	index, err := repo.IndexDirectory(folder, "")
	if err != nil || index.WriteFile(filepath.Join(folder, "index.yaml"), 0o644) != nil {
		t.Fatal("cannot index the charts", err)
	}
	return serve(t, http.FileServer(http.Dir(folder))), folder
}

// ociServer also returns the digest of each version's manifest.
func ociServer(t *testing.T) (*server, map[string]string) {
	mux, digests := http.NewServeMux(), map[string]string{}
	offer := func(path, mediaType string, content []byte) {
		mux.HandleFunc("/v2/charts/rancher/"+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			w.Header().Set("Content-Length", fmt.Sprint(len(content)))
			w.Header().Set("Docker-Content-Digest", digest.FromBytes(content).String())
			_, _ = w.Write(content)
		})
	}
	blob := func(mediaType string, content []byte) string {
		offer("blobs/"+digest.FromBytes(content).String(), mediaType, content)
		return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, mediaType, digest.FromBytes(content), len(content))
	}
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	for _, version := range published {
		archive, _ := os.ReadFile(pack(t, t.TempDir(), "rancher", version))
		config := blob(registry.ConfigMediaType, fmt.Appendf(nil, `{"name": "rancher", "version": %q}`, version))
		manifest := fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": %q, "config": %s, "layers": [%s]}`,
			manifestType, config, blob(registry.ChartLayerMediaType, archive))
		digests[version] = digest.FromBytes(manifest).String()
		offer("manifests/"+strings.ReplaceAll(version, "+", "_"), manifestType, manifest)
		offer("manifests/"+digests[version], manifestType, manifest)
	}
	offer("tags/list", "application/json", []byte(`{"tags": ["2.13.3", "2.13.8", "2.14.4_up1"]}`))
	return serve(t, mux), digests
}

func pulling(cache string, progress *strings.Builder) *Shelf {
	return &Shelf{Puller: &Puller{Cache: cache, Progress: func(line string) { progress.WriteString(line + "\n") }}}
}

func TestPull(t *testing.T) {
	helm, _ := helmServer(t)
	oci, _ := ociServer(t)
	for url, s := range map[string]*server{helm.url: helm, strings.Replace(oci.url, "http", "oci", 1) + "/charts/rancher": oci} {
		logIn(t, s.url)
		cache, progress := t.TempDir(), &strings.Builder{}
		ask := func(version string) string {
			return found(pulling(cache, progress), patchers.ChartQuery{Name: "rancher", Version: version, Repository: release.Repository{URL: url, Insecure: true}})
		}
		for version, want := range map[string]string{
			"2.13.3": "rancher 2.13.3", "2.13.x": "rancher 2.13.8", "": "rancher 2.14.4+up1", "2.9.0": "rancher 2.9.0 cannot be pulled from " + url,
		} {
			if got := ask(version); !strings.HasPrefix(got, want) {
				t.Errorf("%s %q: got %q, want %q", url, version, got, want)
			}
		}
		if !strings.Contains(progress.String(), "pulling rancher 2.13.8 from "+url+"\n") {
			t.Errorf("the progress was %q", progress)
		}
		before := s.requests.Load()
		if got := ask("2.13.8"); got != "rancher 2.13.8" || s.requests.Load() != before {
			t.Errorf("%s: got %q, and not from the cache", url, got)
		}
	}
}

func TestPullByDigest(t *testing.T) {
	s, digests := ociServer(t)
	logIn(t, s.url)
	url := strings.Replace(s.url, "http", "oci", 1) + "/charts/rancher"
	repository := release.Repository{URL: url, Digest: digests["2.13.3"], Insecure: true}
	query := patchers.ChartQuery{Name: "rancher", Unversioned: true, Repository: repository}
	if got := found(pulling(t.TempDir(), &strings.Builder{}), query); got != "rancher 2.13.3" {
		t.Errorf("got %q", got)
	}
}

func TestPullRefuses(t *testing.T) {
	s, folder := helmServer(t)
	logIn(t, s.url+"/other")
	if os.Rename(filepath.Join(folder, "rancher-2.13.8.tgz"), filepath.Join(folder, "rancher-2.13.3.tgz")) != nil {
		t.Fatal("setting up")
	}
	withPassword := strings.Replace(s.url, "//", "//"+user+":"+password+"@", 1)
	for query, want := range map[patchers.ChartQuery]string{
		{Name: "rancher", Version: "2.13.3", Repository: release.Repository{URL: s.url}}:        "401 Unauthorized",
		{Name: "rancher", Version: "2.13.3", Repository: release.Repository{URL: withPassword}}: "does not have the digest",
		{Name: "rancher", Version: "2.13.8", Repository: release.Repository{URL: withPassword}}: "404 Not Found",
		{Name: "rancher", Version: "2.13.3"}:                                                    "no Helm or OCI repository",
	} {
		progress := &strings.Builder{}
		if got := found(pulling(t.TempDir(), progress), query); !strings.Contains(got, want) || strings.Contains(got+progress.String(), password) {
			t.Errorf("got %q after %q, want %q", got, progress, want)
		}
	}
}
