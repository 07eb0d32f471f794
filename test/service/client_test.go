// Package service tests the built program's HTTP service. Every answer that a
// test gets is also held against the service's own OpenAPI document.
package service

import (
	"bytes"
	"encoding/json"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/served"
)

const (
	acceptYAML = "Accept: application/yaml"
	acceptJSON = "Accept: application/json"
	acceptDiff = "Accept: text/x-diff"
)

type service struct {
	*served.Service
	contract *contract
}

func start(t *testing.T, dir string, args ...string) service {
	t.Helper()
	s := served.Start(t, dir, args...)
	return service{s, readContract(t, s.URL)}
}

type answer struct {
	status int
	header http.Header
	body   string
}

func readAnswer(response *http.Response, err error) (answer, error) {
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(body)}, err
}

// request takes "METHOD /path?query", and headers as "Name: value".
func (s service) request(t *testing.T, line string, body io.Reader, headers ...string) *http.Request {
	t.Helper()
	method, target, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL+target, body)
	if err != nil {
		t.Fatal(err)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	return request
}

func (s service) send(t *testing.T, request *http.Request) answer {
	t.Helper()
	got, err := readAnswer(http.DefaultClient.Do(request))
	if err != nil {
		t.Fatal(err)
	}
	if err := s.contract.check(request.Method, request.URL.EscapedPath(), got); err != nil {
		t.Errorf("%s %s breaks the OpenAPI document: %v", request.Method, request.URL.Path, err)
	}
	return got
}

// call makes a request, which must be answered with that status.
func (s service) call(t *testing.T, status int, line, body string, headers ...string) answer {
	t.Helper()
	got := s.send(t, s.request(t, line, strings.NewReader(body), headers...))
	if got.status != status {
		t.Fatalf("%s: status %d, want %d: %.2000s", line, got.status, status, got.body)
	}
	return got
}

// form takes names and contents in turn, and gives what curl -F would send.
func form(fields ...string) (body, contentType string) {
	var text bytes.Buffer
	writer := multipart.NewWriter(&text)
	for i := 0; i < len(fields); i += 2 {
		part, _ := writer.CreateFormFile(fields[i], fields[i])
		_, _ = io.WriteString(part, fields[i+1])
	}
	_ = writer.Close()
	return text.String(), "Content-Type: " + writer.FormDataContentType()
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in: %.2000s", err, text)
	}
	return value
}

func (a answer) release(t *testing.T) schemas.ReleaseReport {
	t.Helper()
	report := decode[schemas.Report](t, a.body)
	if len(report.Releases) != 1 {
		t.Fatalf("not one release: %s", a.body)
	}
	return report.Releases[0]
}

// mustBeProblem wants a problem document of that status, whose detail holds the cause.
func (a answer) mustBeProblem(t *testing.T, status int, cause string) {
	t.Helper()
	problem := decode[struct {
		Title, Detail string
		Status        int
	}](t, a.body)
	if a.status != status || problem.Status != status || problem.Title != http.StatusText(status) ||
		a.header.Get("Content-Type") != "application/problem+json" || !strings.Contains(problem.Detail, cause) {
		t.Errorf("want a problem %d that says %q; got %d, %s: %.2000s", status, cause, a.status, a.header.Get("Content-Type"), a.body)
	}
}

func example(t *testing.T, name string) string {
	t.Helper()
	return read(t, filepath.Join(binary.Root(), "docs", "examples", name))
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// folder takes names and contents in turn, and writes them into a new folder.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
