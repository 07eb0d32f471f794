// Package controlplane runs a real etcd, API server, scheduler and controller
// manager on loopback, and the built farrier beside them as its chart says.
package controlplane

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Cluster is a running control plane. Its clients are an administrator's.
type Cluster struct {
	Config     *rest.Config
	Client     client.WithWatch
	Clientset  *kubernetes.Clientset
	Kubeconfig string

	dir       string
	apiServer *Process
}

// Start starts a control plane that ends with the test. It has no nodes.
func Start(tb testing.TB, apiServerFlags ...string) *Cluster {
	tb.Helper()
	log.SetLogger(logr.Discard())
	c := &Cluster{dir: tb.TempDir()}
	etcd := c.startEtcd(tb)
	c.startAPIServer(tb, etcd, apiServerFlags)

	common := []string{"--kubeconfig=" + c.Kubeconfig, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=1000"}
	StartProcess(tb, kubeProgram(tb, "kube-scheduler"), nil, common...)
	// With no kubelet, the node lifecycle controller would taint every node as
	// unreachable. Controllers use their own accounts, as requesters matter.
	StartProcess(tb, kubeProgram(tb, "kube-controller-manager"), nil, append(common,
		"--controllers=*,-node-lifecycle-controller", "--use-service-account-credentials",
		"--service-account-private-key-file="+c.path("sa.key"))...)
	return c
}

func (c *Cluster) startEtcd(tb testing.TB) string {
	clients, peers := "http://"+FreeAddress(tb), "http://"+FreeAddress(tb)
	StartProcess(tb, kubeProgram(tb, "etcd"), nil, "--data-dir="+c.path("etcd"), "--unsafe-no-fsync", "--logger=zap", "--log-level=error",
		"--listen-client-urls="+clients, "--advertise-client-urls="+clients,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers)
	Eventually(tb, "etcd to be healthy", func() error { _, err := Get(clients + "/health"); return err })
	return clients
}

func (c *Cluster) startAPIServer(tb testing.TB, etcd string, flags []string) {
	address, token := FreeAddress(tb), rand.Text()
	serving, servingKey, err := cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	Must(tb, err)
	accountKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	Must(tb, err)
	c.apiServer = StartProcess(tb, kubeProgram(tb, "kube-apiserver"), nil, append(flags,
		"--etcd-servers="+etcd, "--bind-address="+loopback, "--advertise-address="+loopback,
		"--secure-port="+port(address), "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--tls-cert-file="+c.write(tb, "tls.crt", serving), "--tls-private-key-file="+c.write(tb, "tls.key", servingKey),
		"--token-auth-file="+c.write(tb, "tokens", []byte(token+",admin,admin,system:masters\n")),
		"--service-account-signing-key-file="+c.write(tb, "sa.key", accountKey),
		"--service-account-key-file="+c.path("sa.key"), "--service-account-issuer=https://"+address,
		"--authorization-mode=RBAC", "--allow-privileged",
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement", "--disable-admission-plugins=TaintNodesByCondition",
		"--audit-policy-file="+c.write(tb, "audit.yaml", []byte(auditPolicy)), "--audit-log-path="+c.path("audit.log"))...)

	c.Config = &rest.Config{Host: "https://" + address, BearerToken: token, QPS: -1, WarningHandler: rest.NoWarnings{}}
	c.Config.CAData = serving
	c.Kubeconfig = c.writeKubeconfig(tb, token, "default")
	c.Clientset, err = kubernetes.NewForConfig(c.Config)
	Must(tb, err)
	c.Client = NewClient(tb, c.Config)
	c.waitForAPIServer(tb)
}

func (c *Cluster) waitForAPIServer(tb testing.TB) {
	tb.Helper()
	Eventually(tb, "the API server to be ready", func() error {
		c.apiServer.mustRun(tb)
		return c.Clientset.Discovery().RESTClient().Get().AbsPath("/readyz").Do(tb.Context()).Error()
	})
}

// RestartAPIServer kills the API server, and returns when another is ready.
func (c *Cluster) RestartAPIServer(tb testing.TB) {
	tb.Helper()
	c.apiServer.Kill()
	c.apiServer.start(tb)
	c.waitForAPIServer(tb)
}

// NewClient makes a client that knows Kubernetes' types and Flux's.
func NewClient(tb testing.TB, config *rest.Config) client.WithWatch {
	tb.Helper()
	types := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(scheme.AddToScheme, apiextensionsv1.AddToScheme,
		helmv2.AddToScheme, kustomizev1.AddToScheme, sourcev1.AddToScheme)
	Must(tb, builder.AddToScheme(types))
	result, err := client.NewWithWatch(config, client.Options{Scheme: types})
	Must(tb, err)
	return result
}

// As is a client whose requests come from another user, with every right.
func (c *Cluster) As(tb testing.TB, user string) client.WithWatch {
	tb.Helper()
	config := rest.CopyConfig(c.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: []string{"system:masters"}}
	return NewClient(tb, config)
}

// ServiceAccountUser is the user name of a service account.
func ServiceAccountUser(namespace, name string) string {
	return fmt.Sprintf("system:serviceaccount:%s:%s", namespace, name)
}

func (c *Cluster) writeKubeconfig(tb testing.TB, token, namespace string) string {
	text, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test", Namespace: namespace}},
		CurrentContext: "test",
	})
	Must(tb, err)
	return c.write(tb, "kubeconfig-"+rand.Text(), text)
}

func (c *Cluster) path(name string) string {
	return filepath.Join(c.dir, name)
}

func (c *Cluster) write(tb testing.TB, name string, content []byte) string {
	Must(tb, os.WriteFile(c.path(name), content, 0o600))
	return c.path(name)
}

func kubeProgram(tb testing.TB, name string) string {
	return filepath.Join(setting(tb, "KUBE_BIN"), name)
}

func setting(tb testing.TB, name string) string {
	tb.Helper()
	value := os.Getenv(name)
	if value == "" {
		tb.Fatalf("$%s is not set; run this test with make e2e", name)
	}
	return value
}
