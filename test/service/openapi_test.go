package service

import (
	"cmp"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/farrier-io/farrier/test/internal/expect"
)

const contractURL = "urn:openapi"

// contract is a service's OpenAPI document.
type contract struct {
	text       string
	compiler   *jsonschema.Compiler
	Paths      map[string]map[string]struct{ Responses map[string]described }
	Components struct{ Responses map[string]described }
}

type described struct {
	Ref     string `json:"$ref"`
	Content map[string]struct{}
	Headers map[string]struct{ Required bool }
}

func readContract(t *testing.T, base string) *contract {
	t.Helper()
	got, err := readAnswer(http.Get(base + "/openapi.json"))
	if err != nil {
		t.Fatal(err)
	}
	c := decode[*contract](t, got.body)
	c.text, c.compiler = got.body, jsonschema.NewCompiler()
	if err := c.compiler.AddResource(contractURL, decode[map[string]any](t, got.body)); err != nil {
		t.Fatal(err)
	}
	return c
}

var inPointer = strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D")

// response finds what the document says of an answer, and the pointer to that.
// What is no operation can only be refused.
func (c *contract) response(method, target string, status int) (described, string) {
	found := described{Ref: "#/components/responses/Problem"}
	for route, operations := range c.Paths {
		matches, _ := path.Match(strings.ReplaceAll(route, "{name}", "*"), target)
		if operation, known := operations[strings.ToLower(method)]; matches && known {
			code := strconv.Itoa(status)
			if _, listed := operation.Responses[code]; !listed {
				code = "default"
			}
			if found = operation.Responses[code]; found.Ref == "" {
				return found, path.Join("#/paths", inPointer.Replace(route), strings.ToLower(method), "responses", code)
			}
		}
	}
	return c.Components.Responses[path.Base(found.Ref)], found.Ref
}

func (c *contract) check(method, target string, got answer) error {
	if method == http.MethodHead || strings.HasPrefix(target, "/assets/") && got.status == http.StatusOK {
		return nil
	}
	response, pointer := c.response(method, target, got.status)
	mediaType, _, _ := mime.ParseMediaType(got.header.Get("Content-Type"))
	if _, listed := response.Content[mediaType]; !listed {
		return fmt.Errorf("%s has no %q", pointer, mediaType)
	}
	for name, header := range response.Headers {
		if header.Required && got.header.Get(name) == "" {
			return fmt.Errorf("%s wants the header %s", pointer, name)
		}
	}
	schema, err := c.compiler.Compile(contractURL + path.Join(pointer, "content", inPointer.Replace(mediaType), "schema"))
	if err != nil {
		return err
	}
	if !strings.HasSuffix(mediaType, "json") {
		return schema.Validate(got.body)
	}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(got.body))
	return errors.Join(err, schema.Validate(document))
}

func TestEveryOperationAnswersAsDescribed(t *testing.T) {
	s := start(t, "")
	expect.Holds(t, s.contract.text, `"openapi": "3.1.0"`)
	names := map[string]string{"/v1/profiles/{name}": "control-plane", "/v1/schemas/{name}": "report"}
	patched := s.call(t, 200, "POST /v1/preview", example(t, "rancher.yaml"), acceptYAML).body
	bodies := map[string]string{"/v1/preview": patched, "/v1/check": patched, "/v1/post-render": rendered}
	for _, route := range []string{
		"/v1/preview", "/v1/check", "/v1/post-render", "/v1/profiles", "/v1/profiles/{name}", "/v1/schemas/{name}",
		"/openapi.json", "/", "/healthz", "/readyz", "/metrics",
	} {
		if len(s.contract.Paths[route]) != 1 {
			t.Errorf("%s has %d operations", route, len(s.contract.Paths[route]))
		}
		for method := range s.contract.Paths[route] {
			line := strings.ToUpper(method) + " " + strings.ReplaceAll(route, "{name}", names[route])
			response, _ := s.contract.response(method, route, http.StatusOK)
			for mediaType := range response.Content {
				expect.Holds(t, s.call(t, 200, line, bodies[route], "Accept: "+mediaType).header.Get("Content-Type"), mediaType)
			}
		}
	}
}

func TestEveryReferenceResolves(t *testing.T) {
	c := start(t, "").contract
	references := regexp.MustCompile(`"\$ref": "(.*)"`).FindAllStringSubmatch(c.text, -1)
	if len(references) == 0 {
		t.Fatal("no references")
	}
	document := decode[map[string]any](t, c.text)
	for _, reference := range references {
		at := document
		for key := range strings.SplitSeq(strings.TrimPrefix(reference[1], "#/"), "/") {
			at, _ = at[key].(map[string]any)
		}
		if at == nil {
			t.Errorf("%s leads nowhere", reference[1])
		}
	}
}

// The other tests lean on this check, so it must be able to fail.
func TestTheDocumentRefusesWrongAnswers(t *testing.T) {
	s := start(t, "")
	good := s.call(t, 200, "POST /v1/preview", example(t, "rancher.yaml"))
	problem := s.call(t, 400, "POST /v1/preview", "[")
	for name, wrong := range map[string]answer{
		"an unknown route":       {body: strings.Replace(good.body, `"admission"`, `"luck"`, 1)},
		"a misspelt field":       {body: strings.Replace(good.body, `"changed"`, `"change"`, 1)},
		"a report for a refusal": {status: 400},
		"no Retry-After":         {429, problem.header, problem.body},
	} {
		if wrong.header == nil {
			wrong = answer{cmp.Or(wrong.status, good.status), good.header, cmp.Or(wrong.body, good.body)}
		}
		if s.contract.check(http.MethodPost, "/v1/preview", wrong) == nil {
			t.Errorf("%s passes", name)
		}
	}
}
