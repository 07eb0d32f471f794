package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"

	"github.com/prometheus/client_golang/prometheus"
	lassolog "github.com/rancher/lasso/pkg/log"
	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server/cluster"
)

// clusterFlags are the flags of serve that concern a cluster.
type clusterFlags struct {
	config cluster.Config
}

func (f *clusterFlags) add(cmd *cobra.Command) {
	flags, c := cmd.Flags(), &f.config
	flags.BoolVar(&c.Controller, "controller", false, "run the controller and the release webhook")
	flags.BoolVar(&c.PodAdmission, "pod-admission", false, "run the pod webhook, and repair the pods that it missed")
	flags.StringVar(&c.PodProfile, "pod-profile", schemas.DefaultProfile,
		"the `NAME` of pod admission's profile, in the cluster or built in")
	flags.StringSliceVar(&c.ReleaseNamespaces, "release-namespaces", patchers.DefaultReleaseNamespaces(),
		"the `NAMESPACES` in which releases and their values are read")
	flags.StringVar(&c.WebhookAddress, "webhook-listen", "127.0.0.1:9443", "the `ADDRESS` of the webhooks")
	flags.StringVar(&c.TLSSecret, "tls-secret", "",
		"serve the webhooks with the certificate in this `SECRET`, and issue none")
	flags.StringVar(&c.ClientCA, "webhook-client-ca", "",
		"require of the webhooks' callers a certificate from the authority in this PEM `FILE`")
	flags.StringSliceVar(&c.ClientNames, "webhook-client-names", nil,
		"the common `NAMES` that such a certificate may have")
	flags.StringVar(&c.SourceController, "source-controller", "http://source-controller.flux-system.svc",
		"the `URL` under which charts are fetched")
	flags.StringVar(&c.SourceWatcher, "source-watcher", "http://source-watcher.flux-system.svc",
		"the `URL` under which the charts of ExternalArtifacts are fetched")
	flags.StringVar(&c.FluxVersion, "flux-version", "",
		"the `VERSION` of Flux, which decides whether hooks are post-rendered")
	flags.StringSliceVar(&c.FluxGates, "flux-feature-gates", nil,
		"helm-controller's feature `GATES` that are on, such as UseHelm3Defaults")
}

// service is nil when no switch asks for a cluster.
func (f *clusterFlags) service(log *slog.Logger, metrics prometheus.Registerer) (*cluster.Service, error) {
	config := f.config
	if !config.Controller && !config.PodAdmission {
		return nil, nil
	}
	if len(validation.IsDNS1123Subdomain(config.PodProfile)) > 0 {
		const remedy = "apply the profile to the cluster, and give its name alone"
		return nil, fmt.Errorf("--pod-profile %q is not a name; %s", config.PodProfile, remedy)
	}
	if err := (patchers.Options{FluxVersion: config.FluxVersion}).Validate(); err != nil {
		return nil, err
	}
	if err := plainURL("--source-controller", config.SourceController); err != nil {
		return nil, err
	}
	if err := plainURL("--source-watcher", config.SourceWatcher); err != nil {
		return nil, err
	}
	if len(config.ClientNames) > 0 && config.ClientCA == "" {
		return nil, errors.New("--webhook-client-names needs --webhook-client-ca, the authority that vouches for them")
	}
	var err error
	if config.REST, config.Namespace, err = ownCluster(); err != nil {
		return nil, err
	}
	config.Log, config.Metrics = log, metrics
	routeLibraryLogs(log)
	return cluster.New(config)
}

// plainURL refuses https: Flux serves none, and the image has no roots to verify it by.
func plainURL(flag, text string) error {
	base, err := url.Parse(text)
	if err != nil || base.Scheme != "http" || base.Host == "" {
		return fmt.Errorf("%s %q is not a plain HTTP URL, as Flux serves; write it as http://HOST", flag, text)
	}
	return nil
}

// ownCluster is that of the kubeconfig, or else the one around this pod.
func ownCluster() (config *rest.Config, namespace string, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil)
	if config, err = loader.ClientConfig(); err == nil {
		namespace, _, err = loader.Namespace()
	}
	if err != nil {
		return nil, "", fmt.Errorf("finding the cluster: %w; run in a pod, or set KUBECONFIG", err)
	}
	config.UserAgent = "farrier/" + version()
	return config, namespace, nil
}

// routeLibraryLogs leaves the standard logger alone: Helm's lines there can quote a Secret.
func routeLibraryLogs(log *slog.Logger) {
	klog.SetSlogLogger(log)
	logrus.SetOutput(io.Discard)
	lassolog.Errorf = func(format string, args ...any) { log.Error(fmt.Sprintf(format, args...)) }
}
