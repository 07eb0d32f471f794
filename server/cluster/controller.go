package cluster

import (
	"errors"

	"github.com/farrier-io/farrier/server/internal/releases"
	"github.com/farrier-io/farrier/server/internal/revisions"
)

func (s *Service) addController() error {
	if !s.store.HasFlux() {
		return errors.New("the controller needs Flux 2.3 or later, and the cluster serves no " +
			"helm.toolkit.fluxcd.io/v2; install Flux, or switch the controller off")
	}
	decider := releases.Decider{
		Facts: s.store, FluxVersion: s.config.FluxVersion, FluxGates: s.config.FluxGates,
		PodAdmission: s.config.PodAdmission,
	}
	scope := revisions.Scope{Client: s.client, Store: s.store, Name: name, Log: s.config.Log}
	s.webhooks.Add("releases", decider.Admit, releases.Marked)
	s.webhooks.Add(revisions.Path, revisions.NewWebhook(scope).Admit, revisions.Pending)
	s.duties = append(s.duties, releases.Controller{
		Decider: decider, Store: s.store, Client: s.client, Dynamic: s.dynamic, Scope: scope,
		Log: s.config.Log, States: releases.NewStates(s.config.Metrics),
	}.Lead)
	return nil
}
