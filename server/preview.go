package server

import (
	"net/http"

	"github.com/farrier-io/farrier/patchers/manifests"
	"github.com/farrier-io/farrier/schemas"
)

// preview is farrier patch - over HTTP. Its request has no Read, so no file is opened.
func (s *service) preview(_ http.ResponseWriter, r *http.Request) (reply, error) {
	request, err := previewRequest(r)
	if err != nil {
		return reply{}, err
	}
	format, err := negotiate(r, mediaJSON, mediaYAML, mediaDiff)
	if err != nil {
		return reply{}, err
	}
	return s.work(r, func(posted upload) (reply, error) {
		profile, faults, err := posted.ownProfile(request.ProfileName)
		if err != nil {
			return reply{}, err
		} else if faults != nil {
			return reportReply(schemas.Report{Releases: []schemas.ReleaseReport{}, Findings: faults})
		}
		request.Files = []manifests.File{{Path: streamPath, Data: posted.stream}}
		request.Profile, request.Profiles = profile, s.Profiles()
		if request.Remove && (request.Profile != nil || request.ProfileName != "") {
			return reply{}, refuse(http.StatusBadRequest, "remove takes no profile; leave one of them out")
		}
		result, err := manifests.Patch(request)
		if err != nil {
			return reply{}, unreadable(err)
		}
		return previewReply(format, posted.stream, result)
	})
}

func previewRequest(r *http.Request) (request manifests.Request, err error) {
	err = parameters{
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

func previewReply(format string, stream []byte, result manifests.Result) (reply, error) {
	switch {
	case format == mediaJSON || result.Report.HasError():
		return reportReply(result.Report)
	case len(result.Changes) == 0 && format == mediaYAML:
		return reply{http.StatusOK, format, stream}, nil
	case len(result.Changes) == 0:
		return reply{http.StatusOK, format, nil}, nil
	case format == mediaYAML:
		return reply{http.StatusOK, format, result.Changes[0].After}, nil
	}
	return reply{http.StatusOK, format, []byte(result.Changes[0].RedactedDiff())}, nil
}

func reportReply(report schemas.Report) (reply, error) {
	if report.HasError() {
		return jsonReply(http.StatusUnprocessableEntity, report)
	}
	return jsonReply(http.StatusOK, report)
}
