package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/munnerz/goautoneg"

	"github.com/farrier-io/farrier/server/internal/throttle"
)

const (
	mediaJSON    = "application/json"
	mediaYAML    = "application/yaml"
	mediaDiff    = "text/x-diff"
	mediaText    = "text/plain"
	mediaSchema  = "application/schema+json"
	mediaProblem = "application/problem+json"
)

// reply is a whole answer. Handlers return one, so none can fail half-way through writing.
type reply struct {
	status    int
	mediaType string
	body      []byte
}

func (a reply) write(w http.ResponseWriter) {
	contentType := a.mediaType
	if strings.HasPrefix(contentType, "text/") {
		contentType += "; charset=utf-8"
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(a.body)))
	if a.status == http.StatusTooManyRequests || a.status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(a.status)
	_, _ = w.Write(a.body) // the caller has gone
}

func jsonReply[T any](status int, document T) (reply, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(document)
	return reply{status, mediaJSON, body.Bytes()}, err
}

// problem is an RFC 9457 document, and the error of a request that is refused.
type problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

func refuse(status int, format string, args ...any) *problem {
	detail := fmt.Sprintf(format, args...)
	return &problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail}
}

func (p *problem) Error() string { return p.Detail }

func (p *problem) reply() reply {
	answer, _ := jsonReply(p.Status, p) // strings and a number always encode
	answer.mediaType = mediaProblem
	return answer
}

var (
	errBusy = refuse(http.StatusTooManyRequests,
		"the service has all the work that it can hold; try again in a second")
	errFault = refuse(http.StatusInternalServerError,
		"Farrier failed on this request, and its log says where; please report that as a bug")
)

// handler may set headers, and leaves the writing to send.
type handler func(http.ResponseWriter, *http.Request) (reply, error)

func (s *service) handle(next handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		answer, err := next(w, r)
		s.send(w, answer, err)
	}
}

// send writes the answer, or the problem document for the error.
func (s *service) send(w http.ResponseWriter, answer reply, err error) {
	var refusal *problem
	switch {
	case errors.Is(err, throttle.ErrBusy):
		answer = errBusy.reply()
	case errors.As(err, &refusal):
		answer = refusal.reply()
	case err != nil:
		s.Logger.Error("request failed", "error", err)
		answer = errFault.reply()
	}
	answer.write(w)
}

// negotiate picks among the offers by the Accept header. The first is the default.
func negotiate(r *http.Request, offers ...string) (string, error) {
	accept := strings.ToLower(strings.Join(r.Header.Values("Accept"), ","))
	if accept == "" {
		return offers[0], nil
	}
	if choice := goautoneg.Negotiate(accept, offers); choice != "" {
		return choice, nil
	}
	choices := strings.Join(offers, ", ")
	return "", refuse(http.StatusNotAcceptable, "cannot answer with %.200q; set Accept to one of %s", accept, choices)
}
