package server

import (
	"net/http"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/patchers/manifests"
	"github.com/farrier-io/farrier/patchers/postrender"
)

// postRender is farrier post-render over HTTP.
func (s *service) postRender(w http.ResponseWriter, r *http.Request) (reply, error) {
	var name string
	options := postrender.Options{Reader: patchers.ForHTTP}
	query := parameters{
		"profile": text(&name), "chart": text(&options.Chart), "chartVersion": text(&options.ChartVersion),
		"allow": consent(&options.Allow),
	}
	if err := query.read(r); err != nil {
		return reply{}, err
	}
	format, err := negotiate(r, mediaYAML, mediaJSON)
	if err != nil {
		return reply{}, err
	}
	return s.work(r, []string{profileField}, func(posted upload, caps limit.Caps) (reply, error) {
		profile, faults, err := posted.ownProfile(name)
		if err != nil {
			return reply{}, err
		} else if faults != nil {
			return faultsReply(faults)
		}
		if profile == nil && name != "" {
			if profile, err = manifests.FindProfile(s.Profiles(), name); err != nil {
				return reply{}, unreadable(err)
			}
		}
		options.Caps, options.Profiles = caps, s.Profiles()
		patched, report, err := postrender.Run(posted.stream, profile, options)
		if err != nil {
			return reply{}, unreadable(err)
		}
		if format == mediaJSON || report.HasError() {
			return reportReply(report)
		}
		nameFindings(w, report)
		return reply{http.StatusOK, format, patched}, nil
	})
}
