package server

import (
	"net/http"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/patchers/manifests"
	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server/internal/page"
)

// view gives the page all that it shows in one answer, so that no part can be older than another.
// It is the page's own, and no interface.
func (s *service) view(_ http.ResponseWriter, r *http.Request) (reply, error) {
	var keepPins bool
	request := manifests.Request{Options: patchers.Options{Reader: patchers.ForPage, Check: &patchers.Check{}}}
	query := checkParameters(&request)
	query["keepPins"] = boolean(&keepPins)
	if err := query.readPlan(r, &request); err != nil {
		return reply{}, err
	}
	return s.work(r, []string{profileField, nodesField}, func(posted upload, caps limit.Caps) (reply, error) {
		request, faults, err := s.withUpload(request, posted, caps)
		if err != nil {
			return reply{}, err
		} else if faults != nil {
			return jsonReply(http.StatusOK, page.Refusal(schemas.Report{Findings: faults}))
		}
		own := request.Profile
		if keepPins && own != nil { // as a file beside the release
			request.Profile = nil
			request.Files = append(request.Files, manifests.File{Path: profileField, Data: posted.fields[profileField]})
		}
		view, err := page.NewView(request, own)
		if err != nil {
			return reply{}, unreadable(err)
		}
		return jsonReply(http.StatusOK, view)
	})
}
