package service

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/expect"
)

// referring is a stream that names a file or an address wherever one can stand.
const referring = `# yaml-language-server: $schema=PLACE
$schema: PLACE
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [PLACE]
patches: [{path: PLACE}]
configMapGenerator:
  - {name: values, namespace: cattle-system, files: [values.yaml=PLACE], envs: [PLACE]}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: rancher, namespace: cattle-system}
spec: {url: PLACE}
status: {artifact: {url: PLACE}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: rancher, namespace: cattle-system}
spec:
  interval: 1h
  chart:
    spec:
      chart: rancher
      version: 2.13.3
      valuesFiles: [PLACE]
      sourceRef: {kind: HelmRepository, name: rancher}
  valuesFrom: [{kind: ConfigMap, name: values}]
  values: {$ref: PLACE, $schema: PLACE}
`

func TestNothingThatIsSentReadsAFileOrOpensAConnection(t *testing.T) {
	const values = "fromFile: canary\n"
	var connections atomic.Int64
	elsewhere := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, values) }))
	elsewhere.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	elsewhere.Start()
	defer elsewhere.Close()
	dir := folder(t, "values.yaml", values, "profile.yaml", strings.Replace(example(t, "infra.yaml"), "dedicated", "canary", 1),
		"release.yaml", example(t, "rancher.yaml")+"  valuesFrom: [{kind: ConfigMap, name: values}]\n",
		"kustomization.yaml", "resources: [release.yaml]\ngeneratorOptions: {disableNameSuffixHash: true}\n"+
			"configMapGenerator: [{name: values, namespace: cattle-system, files: [values.yaml]}]\n")

	// The command line does follow these names, so the bait is good.
	expect.Holds(t, binary.Run(t, dir, "", "patch", "kustomization.yaml", "release.yaml", "-o", "json").Stdout, "canary")
	expect.Holds(t, binary.Run(t, dir, example(t, "rancher.yaml"), "patch", "-", "--profile", "profile.yaml").Stdout, "canary")

	s := start(t, dir)
	for _, base := range []string{"", "../" + filepath.Base(dir) + "/", dir + "/", "file://" + dir + "/", elsewhere.URL + "/"} {
		stream, profile := strings.ReplaceAll(referring, "PLACE", base+"values.yaml"), url.QueryEscape(base+"profile.yaml")
		asFile, contentType := form("kustomization.yaml", stream)
		pinned := strings.Replace(example(t, "rancher.yaml"), "metadata:\n", "metadata:\n  annotations: {farrier.io/profile: "+base+"profile.yaml}\n", 1)
		for _, got := range []answer{
			s.call(t, 422, "POST /v1/preview", stream),
			s.call(t, 422, "POST /v1/preview", asFile, contentType),
			s.call(t, 200, "POST /v1/preview?ignoreValuesFrom=true", stream),
			s.call(t, 422, "POST /v1/preview", pinned),
			s.call(t, 200, "POST /v1/post-render", stream+"---\n"+rendered),
			s.call(t, 400, "POST /v1/preview?profile="+profile, example(t, "rancher.yaml")),
			s.call(t, 400, "POST /v1/post-render?profile="+profile, rendered),
			s.call(t, 400, "POST /v1/post-render?chart="+profile, rendered),
			s.call(t, 404, "GET /v1/profiles/"+profile, ""),
			s.call(t, 404, "GET /v1/schemas/"+profile, ""),
			s.call(t, 404, "GET /assets/"+profile, ""),
			s.call(t, 404, "GET /"+base+"profile.yaml", ""),
		} {
			expect.Lacks(t, got.body, "canary")
		}
	}
	if connections.Load() > 0 {
		t.Error("the service connected to an address that it was sent")
	}
}
