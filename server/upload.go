package server

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/patchers/manifests"
	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server/internal/throttle"
)

const (
	// streamPath is the body's name in a report, as standard input's is.
	streamPath = "-"
	// profileField is the form field that stands for --profile FILE, and its name in a report.
	profileField = "profile"
	// nodesField likewise stands for --nodes FILE.
	nodesField = "nodes"
)

var errTooLarge = refuse(http.StatusRequestEntityTooLarge,
	"the body is larger than 4 MiB, the limit; post only the releases and what they refer to, or use the command line")

// upload is what a caller posted.
type upload struct {
	stream []byte
	// fields are those of a form that the route reads apart.
	fields map[string][]byte
}

// readUpload takes the body as it is, whatever its Content-Type, unless it is a multipart form.
func readUpload(r *http.Request, fields []string) (upload, error) {
	if r.ContentLength > maxBody {
		return upload{}, errTooLarge
	}
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		const detail = "the body is encoded as %.80q; send it uncompressed"
		return upload{}, refuse(http.StatusUnsupportedMediaType, detail, encoding)
	}
	mediaType, options, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType == "multipart/form-data" {
		posted, err := readForm(multipart.NewReader(r.Body, options["boundary"]), fields)
		return posted, explainRead(err)
	}
	body, err := io.ReadAll(r.Body)
	if err == nil && mediaType == "application/x-www-form-urlencoded" && lostLineEnds(body) {
		const detail = "the YAML arrived as one line, since curl -d drops line ends; use --data-binary @FILE"
		return upload{}, refuse(http.StatusBadRequest, detail)
	}
	return upload{stream: body}, explainRead(err)
}

// lostLineEnds spots a flattened file, which after a leading comment would even parse.
func lostLineEnds(body []byte) bool {
	if bytes.ContainsAny(body, "\r\n") {
		return false
	}
	return bytes.Contains(body, []byte("apiVersion: ")) && !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{"))
}

// readForm joins a form's fields, other than those to keep apart, into one stream.
func readForm(form *multipart.Reader, apart []string) (posted upload, err error) {
	posted.fields = map[string][]byte{}
	for {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a form that was cut short
			return posted, nil
		} else if err != nil {
			return posted, err
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return posted, err
		}
		if name := part.FormName(); slices.Contains(apart, name) {
			posted.fields[name] = appendDocuments(posted.fields[name], data)
		} else {
			posted.stream = appendDocuments(posted.stream, data)
		}
	}
}

func appendDocuments(stream, more []byte) []byte {
	if len(stream) == 0 {
		return more
	}
	if !bytes.HasSuffix(stream, []byte("\n")) {
		stream = append(stream, '\n')
	}
	return append(append(stream, "---\n"...), bytes.TrimPrefix(more, []byte("\uFEFF"))...)
}

func explainRead(err error) error {
	switch {
	case err == nil, errors.Is(err, throttle.ErrBusy):
		return err
	case errors.As(err, new(*http.MaxBytesError)):
		return errTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refuse(http.StatusRequestTimeout, "the body did not arrive within %s; send it again", readTimeout)
	}
	return refuse(http.StatusBadRequest, "the body cannot be read: %.200s; send it again, whole", err)
}

// ownProfile decodes the form's profile, if there is one. Faults in it are findings.
func (u upload) ownProfile(named string) (*schemas.PatchProfile, []schemas.Finding, error) {
	data, given := u.fields[profileField]
	if !given {
		return nil, nil, nil
	}
	if len(data) > maxProfile {
		const detail = "the field profile is larger than 64 KiB, the limit; post just the one profile in it"
		return nil, nil, refuse(http.StatusRequestEntityTooLarge, detail)
	}
	if named != "" {
		return nil, nil, refuse(http.StatusBadRequest, "both the query and the form give a profile; keep one")
	}
	profiles, findings, err := manifests.ReadProfiles(manifests.File{Path: profileField, Data: data})
	switch {
	case err != nil:
		return nil, nil, unreadable(err)
	case schemas.HasError(findings):
		return nil, findings, nil
	case len(profiles) != 1:
		return nil, nil, refuse(http.StatusBadRequest, "the field profile holds %d profiles; keep one", len(profiles))
	}
	return profiles[0], nil, nil
}

// unreadable refuses input that the core could not read. "-:3:" would mean little to a caller.
func unreadable(err error) error {
	if errors.As(err, new(*limit.Error)) {
		return err
	}
	places := map[string]string{streamPath: "line", profileField: "profile, line", nodesField: "nodes, line"}
	for path, place := range places {
		if rest, found := strings.CutPrefix(err.Error(), path+":"); found && !strings.HasPrefix(rest, " ") {
			return refuse(http.StatusBadRequest, "%s %s", place, rest)
		}
	}
	return refuse(http.StatusBadRequest, "%v", err)
}
