package server

import (
	"net/http"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/patchers/manifests"
	"github.com/farrier-io/farrier/schemas"
)

// preview is farrier patch - over HTTP.
func (s *service) preview(w http.ResponseWriter, r *http.Request) (reply, error) {
	request := manifests.Request{Options: patchers.Options{Reader: patchers.ForHTTP}}
	query := planParameters(&request)
	query["remove"] = boolean(&request.Remove)
	if err := query.readPlan(r, &request); err != nil {
		return reply{}, err
	}
	format, err := negotiate(r, mediaJSON, mediaYAML, mediaDiff)
	if err != nil {
		return reply{}, err
	}
	return s.work(r, []string{profileField}, func(posted upload, caps limit.Caps) (reply, error) {
		request, faults, err := s.withUpload(request, posted, caps)
		if err != nil {
			return reply{}, err
		} else if faults != nil {
			return faultsReply(faults)
		}
		if request.Remove && (request.Profile != nil || request.ProfileName != "") {
			return reply{}, refuse(http.StatusBadRequest, "remove takes no profile; leave one of them out")
		}
		result, err := manifests.Patch(request)
		if err != nil {
			return reply{}, unreadable(err)
		}
		if format == mediaJSON || result.Report.HasError() {
			return reportReply(result.Report)
		}
		nameFindings(w, result.Report)
		return reply{http.StatusOK, format, changeAs(format, posted.stream, result.Changes)}, nil
	})
}

// planParameters stand for the flags that patch and check share.
func planParameters(request *manifests.Request) parameters {
	return parameters{
		"allow":            consent(&request.Allow),
		"profile":          text(&request.ProfileName),
		"chartVersion":     text(&request.ChartVersion),
		"fluxVersion":      text(&request.FluxVersion),
		"fluxFeatureGates": commaList(&request.FluxGates),
		"ignoreValuesFrom": boolean(&request.IgnoreValuesFrom),
		"clusters":         boolean(&request.Clusters),
	}
}

// readPlan is read, for parameters that fill in the request.
func (p parameters) readPlan(r *http.Request, request *manifests.Request) error {
	if err := p.read(r); err != nil {
		return err
	}
	if err := request.Validate(); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	return nil
}

// withUpload completes a request. It gives it no Disk, so no file is opened.
// The findings are the faults of a posted profile.
func (s *service) withUpload(
	request manifests.Request, posted upload, caps limit.Caps,
) (manifests.Request, []schemas.Finding, error) {
	profile, faults, err := posted.ownProfile(request.ProfileName)
	request.Files = []manifests.File{{Path: streamPath, Data: posted.stream}}
	request.Profile, request.Profiles, request.Caps = profile, s.Profiles(), caps
	if err == nil && request.Check != nil {
		err = addNodes(&request, posted)
	}
	return request, faults, err
}

// changeAs gives the patched stream, or its diff.
func changeAs(format string, stream []byte, changes []manifests.Change) []byte {
	switch {
	case format == mediaYAML && len(changes) == 0:
		return stream
	case format == mediaYAML:
		return changes[0].After
	case len(changes) == 0:
		return nil
	}
	return []byte(changes[0].RedactedDiff())
}

// nameFindings stands in for standard error where the answer is not the report,
// so that a pipeline can tell a patched stream from one that was passed over.
func nameFindings(w http.ResponseWriter, report schemas.Report) {
	findings := report.AllFindings()
	codes := make([]string, len(findings))
	for i, finding := range findings {
		codes[i] = string(finding.Code)
	}
	if slices.Sort(codes); len(codes) > 0 {
		w.Header().Set("Farrier-Findings", strings.Join(slices.Compact(codes), ", "))
	}
}

func faultsReply(faults []schemas.Finding) (reply, error) {
	return reportReply(schemas.Report{Releases: []schemas.ReleaseReport{}, Findings: faults})
}

func reportReply(report schemas.Report) (reply, error) {
	if report.HasError() {
		return jsonReply(http.StatusUnprocessableEntity, report)
	}
	return jsonReply(http.StatusOK, report)
}
