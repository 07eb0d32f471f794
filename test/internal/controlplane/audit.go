package controlplane

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
)

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    userGroups: ["system:serviceaccounts:` + Namespace + `"]
`

// Request is one request that the API server has answered.
type Request struct {
	Verb           string
	ObjectRef      struct{ Resource, Subresource, Namespace, Name string }
	ResponseStatus struct{ Code int }
}

// Requests lists what the service has asked of the API server, oldest first.
func (c *Cluster) Requests(tb testing.TB) []Request {
	tb.Helper()
	text, err := os.ReadFile(c.path("audit.log"))
	Must(tb, err)
	var requests []Request
	// The last line may be half written.
	for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
		var request Request
		Must(tb, json.Unmarshal(line, &request))
		requests = append(requests, request)
	}
	return requests
}
