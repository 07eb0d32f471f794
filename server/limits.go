package server

import (
	"net/http"
	"time"
)

const (
	maxBody = 4 << 20
	// maxBuffered is for the bodies of all requests together.
	maxBuffered = 8 * maxBody
	maxWaiting  = 256
	maxWait     = 5 * time.Second
	// maxNodes is for all running requests together.
	maxNodes = 500_000
)

// holdBody bounds a request's body, and counts it as held until the answer, which
// is of much the same size, has been sent.
func (s *service) holdBody(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body := s.throttle.Meter(http.MaxBytesReader(w, r.Body, maxBody))
		defer body.Close()
		bounded := *r
		bounded.Body = body
		next.ServeHTTP(w, &bounded)
	}
}

func countNodes(text []byte) int {
	nodes := 0
	for _, b := range text {
		switch b {
		case '\n', ',', ':', '[', '{':
			nodes++
		}
	}
	return nodes
}

// work reads the body, and runs the job on it once there is room.
func (s *service) work(r *http.Request, job func(upload) (reply, error)) (answer reply, err error) {
	posted, err := readUpload(r)
	if err != nil {
		return reply{}, err
	}
	err = s.throttle.Run(r.Context(), countNodes(posted.stream)+countNodes(posted.profile), func() (err error) {
		answer, err = job(posted)
		return err
	})
	return answer, err
}
