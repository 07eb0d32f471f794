package server

import (
	"errors"
	"net/http"
	"runtime"
	"time"

	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/server/internal/throttle"
)

const (
	maxBody    = 4 << 20
	maxProfile = 64 << 10
)

// limits keep the process within the chart's 512 MiB, which the webhooks share.
func limits() throttle.Limits {
	return throttle.Limits{
		Held:    8 * maxBody,
		Waiting: 256, Wait: 5 * time.Second,
		Running: min(2*runtime.GOMAXPROCS(0), 32),
	}
}

// handlePost is handle for a route that takes a body. It bounds the body, and
// counts it as held, and then the answer until that has been sent.
func (s *service) handlePost(next handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		meter := s.throttle.Meter(http.MaxBytesReader(w, r.Body, maxBody))
		defer meter.Close()
		bounded := *r
		bounded.Body = meter
		answer, err := next(w, &bounded)
		if err == nil {
			err = meter.Answer(len(answer.body))
		}
		s.send(w, answer, err)
	}
}

// uploadJob answers what was posted, within the caps.
type uploadJob func(posted upload, caps limit.Caps) (reply, error)

// work reads the body and runs the job on it: beside others if it fits its share
// of the caps, and else alone. So all jobs together stay within one request's caps.
// The named fields of a form are kept apart from the stream.
func (s *service) work(r *http.Request, fields []string, job uploadJob) (answer reply, err error) {
	posted, err := readUpload(r, fields)
	if err != nil {
		return reply{}, err
	}
	run := func(shares, of int) (err error) {
		answer, err = job(posted, limit.Request.Share(shares, of))
		return err
	}
	var past *limit.Error
	err = s.throttle.Run(r.Context(), run)
	if errors.As(err, &past) {
		err = s.throttle.RunAlone(r.Context(), run)
	}
	if errors.As(err, &past) {
		return reply{}, refuse(http.StatusRequestEntityTooLarge, "%v; split it, or use the command line", past)
	}
	return answer, err
}
