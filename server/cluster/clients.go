package cluster

import (
	"crypto/tls"
	"fmt"
	"slices"

	"k8s.io/client-go/util/cert"
)

// requireClients makes the webhooks turn away callers whose certificate is not
// from that authority or, if names are given, has none of them.
func requireClients(config *tls.Config, authorityFile string, names []string) error {
	authorities, err := cert.NewPool(authorityFile)
	if err != nil {
		return fmt.Errorf("reading the authority of the webhooks' clients: %w; give a PEM file of certificates", err)
	}
	config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, authorities
	config.VerifyConnection = func(state tls.ConnectionState) error {
		name := state.PeerCertificates[0].Subject.CommonName
		if len(names) > 0 && !slices.Contains(names, name) {
			return fmt.Errorf("the client's name %q is not one of %q", name, names)
		}
		return nil
	}
	return nil
}
