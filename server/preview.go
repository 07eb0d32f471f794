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

// preview is farrier patch - over HTTP. Its request has no Read, so no file is opened.
func (s *service) preview(w http.ResponseWriter, r *http.Request) (reply, error) {
	request, err := previewRequest(r)
	if err != nil {
		return reply{}, err
	}
	format, err := negotiate(r, mediaJSON, mediaYAML, mediaDiff)
	if err != nil {
		return reply{}, err
	}
	return s.work(r, func(posted upload, caps limit.Caps) (reply, error) {
		profile, faults, err := posted.ownProfile(request.ProfileName)
		if err != nil {
			return reply{}, err
		} else if faults != nil {
			return faultsReply(faults)
		}
		request.Files = []manifests.File{{Path: streamPath, Data: posted.stream}}
		request.Profile, request.Profiles, request.Caps = profile, s.Profiles(), caps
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

func previewRequest(r *http.Request) (request manifests.Request, err error) {
	request.Reader = patchers.ForHTTP
	err = parameters{
		"allow":            consent(&request.Allow),
		"profile":          text(&request.ProfileName),
		"chartVersion":     text(&request.ChartVersion),
		"fluxVersion":      text(&request.FluxVersion),
		"ignoreValuesFrom": boolean(&request.IgnoreValuesFrom),
		"remove":           boolean(&request.Remove),
	}.read(r)
	if err != nil {
		return request, err
	}
	if err := request.Validate(); err != nil {
		return request, refuse(http.StatusBadRequest, "%v", err)
	}
	return request, nil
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
