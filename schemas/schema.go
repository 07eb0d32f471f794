package schemas

import (
	"bytes"
	"embed"
	"fmt"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The names of the schemas that describe documents. A chart's values have the
// schema that ValuesSchema names.
const (
	ProfileSchema = "profile"
	ReportSchema  = "report"
	ReleaseSchema = "helmrelease"
	// ClusterSchema is that of the fields that Farrier touches in the spec of a Cluster.
	ClusterSchema = "cluster-spec"
)

// ValuesSchema names the schema of the values that Farrier touches in a chart.
func ValuesSchema(chart string) string {
	return chart + "-values"
}

//go:embed json/*.json
var files embed.FS

// Names lists the JSON Schemas.
func Names() []string {
	entries, _ := files.ReadDir("json")
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".json")
	}
	return names
}

// JSON returns the text of a JSON Schema, and false for an unknown name.
func JSON(name string) ([]byte, bool) {
	text, err := files.ReadFile("json/" + name + ".json")
	return text, err == nil
}

// Schema is a compiled JSON Schema, safe for concurrent use.
type Schema struct {
	compiled *jsonschema.Schema
}

// Compile reads a JSON Schema. It loads nothing, so a $ref to a file or a URL
// is an error.
func Compile(text []byte) (*Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	const location = "farrier:///schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(location)
	if err != nil {
		return nil, err
	}
	return &Schema{compiled}, nil
}

var builtInSchemas = func() map[string]func() *Schema {
	byName := map[string]func() *Schema{}
	for _, name := range Names() {
		byName[name] = sync.OnceValue(func() *Schema {
			text, _ := JSON(name)
			schema, err := Compile(text)
			if err != nil {
				panic(fmt.Sprintf("embedded schema %s: %v", name, err))
			}
			return schema
		})
	}
	return byName
}()

// Validate holds a parsed document against the schema of that name, which
// must be one of Names.
func Validate(name string, document any) []Fault {
	return builtInSchemas[name]().Validate(document)
}
