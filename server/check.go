package server

import (
	"net/http"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/patchers/manifests"
)

const (
	maxNodes = 1000
	// maxTaints is for one node, with those that the query adds.
	maxTaints = 50
)

// check is farrier check - over HTTP.
func (s *service) check(_ http.ResponseWriter, r *http.Request) (reply, error) {
	var strict bool
	request := manifests.Request{Options: patchers.Options{Reader: patchers.ForHTTP, Check: &patchers.Check{}}}
	query := checkParameters(&request)
	query["strict"] = boolean(&strict)
	if err := query.readPlan(r, &request); err != nil {
		return reply{}, err
	}
	if _, err := negotiate(r, mediaJSON); err != nil {
		return reply{}, err
	}
	return s.work(r, []string{profileField, nodesField}, func(posted upload, caps limit.Caps) (reply, error) {
		request, faults, err := s.withUpload(request, posted, caps)
		if err != nil {
			return reply{}, err
		} else if faults != nil {
			return faultsReply(faults)
		}
		result, err := manifests.Patch(request)
		switch {
		case err != nil:
			return reply{}, unreadable(err)
		case result.Report.Fails(strict):
			return jsonReply(http.StatusUnprocessableEntity, result.Report)
		}
		return jsonReply(http.StatusOK, result.Report)
	})
}

func checkParameters(request *manifests.Request) parameters {
	query := planParameters(request)
	query[taintParameter] = list(&request.Check.Taints)
	query["admission"] = boolean(&request.Check.Admission)
	return query
}

// addNodes reads the form's nodes. Each pod is held against each node and taint, so
// the more there are of those, the fewer releases the request may have.
func addNodes(request *manifests.Request, posted upload) (err error) {
	check := request.Check
	if data, given := posted.fields[nodesField]; given {
		check.Nodes, err = manifests.ReadNodes(manifests.File{Path: nodesField, Data: data}, request.Caps)
		if err != nil {
			return unreadable(err)
		}
	}
	weight, most := 1+len(check.Taints), len(check.Taints)
	for _, node := range check.Nodes {
		taints := len(node.Spec.Taints) + len(check.Taints)
		weight, most = weight+1+taints, max(most, taints)
	}
	if len(check.Nodes) > maxNodes || most > maxTaints {
		const remedy = "post a node of each pool, or use the command line"
		return refuse(http.StatusRequestEntityTooLarge,
			"the limits are %d nodes, and %d taints on one; %s", maxNodes, maxTaints, remedy)
	}
	const free, fewest = 20, 10
	releases := &request.Caps[limit.Releases]
	*releases = min(*releases, max(fewest, *releases*free/weight))
	if err := request.Validate(); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	return nil
}
