package controlplane

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Source serves artifacts as source-controller does.
type Source struct {
	URL   string
	files sync.Map
}

func startSource(tb testing.TB) *Source {
	s := &Source{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if content, ok := s.files.Load(r.URL.Path); ok {
			_, _ = w.Write(content.([]byte))
			return
		}
		http.NotFound(w, r)
	}))
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Store serves content at a path, and describes it for a source's status.
func (s *Source) Store(path, revision string, content []byte) *meta.Artifact {
	s.files.Store("/"+path, content)
	return &meta.Artifact{
		Path: path, URL: s.URL + "/" + path, Revision: revision,
		Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(content)), LastUpdateTime: metav1.Now(),
	}
}
