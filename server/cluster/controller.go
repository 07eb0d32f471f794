package cluster

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server/internal/releases"
	"github.com/farrier-io/farrier/server/internal/store"
)

func (s *Service) addController() error {
	if !s.store.HasFlux() {
		return errors.New("the controller needs Flux 2.3 or later, and the cluster serves no helm.toolkit.fluxcd.io/v2; install Flux, or switch the controller off")
	}
	client, err := dynamic.NewForConfig(s.config.REST)
	if err != nil {
		return err
	}
	decider := releases.Decider{Facts: s.store, FluxVersion: s.config.FluxVersion, PodAdmission: s.config.PodAdmission}
	s.webhooks.Add("releases", decider.Admit, releases.Marked)
	s.duties = append(s.duties, releases.Controller{
		Decider: decider, Store: s.store, Client: s.client, Dynamic: client, Log: s.config.Log, States: releases.NewStates(s.config.Metrics),
	}.Lead)
	return nil
}

// Dependents lists the releases that depend on the service, as namespace/name.
// A cluster without Flux has none.
func Dependents(ctx context.Context, config *rest.Config) ([]string, error) {
	client, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	list, err := client.Resource(store.ReleaseResource).List(ctx, metav1.ListOptions{LabelSelector: schemas.EnabledLabel + "=true"})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("listing releases: %w", err)
	}
	var names []string
	for _, release := range list.Items {
		if release.DeletionTimestamp == nil {
			names = append(names, release.Namespace+"/"+release.Name)
		}
	}
	return names, nil
}
