package cluster

import "github.com/farrier-io/farrier/server/internal/podadmission"

func (s *Service) addPodAdmission() error {
	source, err := podadmission.NewSource(s.client, s.store, s.config.PodProfile, s.config.Log)
	if err != nil {
		return err
	}
	s.caches = append(s.caches, source.Start)
	s.webhooks.Add("pods", podadmission.Webhook(source.Policy))
	s.duties = append(s.duties, podadmission.NewRepairer(s.client, source.Policy, s.config.Log, s.config.Metrics).Lead)
	return nil
}
