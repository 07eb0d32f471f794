// Package openapi describes the routes. The paths are written here; the schemas
// of reports and profiles are the generated ones.
package openapi

import (
	"bytes"
	_ "embed" // for the paths
	"encoding/json"
	"fmt"
	"maps"

	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/schemas"
)

//go:embed openapi.yaml
var written []byte

type object = map[string]any

// Document is the OpenAPI 3.1 document of a build, as JSON.
func Document(version string) ([]byte, error) {
	var document object
	if err := yaml.UnmarshalStrict(written, &document); err != nil {
		return nil, err
	}
	document["info"].(object)["version"] = version
	components := document["components"].(object)["schemas"].(object)
	components["SchemaName"] = object{"type": "string", "enum": schemas.Names()}
	names := map[string]string{"Report": schemas.ReportSchema, "PatchProfile": schemas.ProfileSchema}
	for component, name := range names {
		if err := addSchema(components, component, name); err != nil {
			return nil, fmt.Errorf("schema %s: %w", name, err)
		}
	}
	return json.MarshalIndent(document, "", "  ")
}

// addSchema makes a component of a schema and of each of its definitions, since
// client generators follow no other kind of reference.
func addSchema(components object, component, name string) error {
	text, _ := schemas.JSON(name)
	text = bytes.ReplaceAll(text, []byte(`"#/$defs/`), []byte(`"#/components/schemas/`))
	var schema object
	if err := json.Unmarshal(text, &schema); err != nil {
		return err
	}
	maps.Copy(components, schema["$defs"].(object))
	delete(schema, "$defs")
	delete(schema, "$schema")
	components[component] = schema
	return nil
}
