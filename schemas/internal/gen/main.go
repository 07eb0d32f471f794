// Command gen writes the JSON Schemas from the Go types. It runs in schemas/.
package main

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/farrier-io/farrier/schemas"
)

const (
	dnsName    = `[a-z0-9]([-a-z0-9.]*[a-z0-9])?`
	labelValue = `[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?`
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	reflector := &jsonschema.Reflector{Anonymous: true, ExpandedStruct: true, Mapper: mapMetadata}
	if err := reflector.AddGoComments(reflect.TypeFor[schemas.Report]().PkgPath(), "."); err != nil {
		return err
	}
	for name, schema := range map[string]*jsonschema.Schema{
		schemas.ProfileSchema:               profile(reflector.Reflect(schemas.PatchProfile{})),
		schemas.ReportSchema:                open(reflector.Reflect(schemas.Report{})),
		schemas.ReleaseSchema:               nullable(open(reflector.Reflect(schemas.HelmRelease{}))),
		schemas.ClusterSchema:               values(reflector.Reflect(ClusterSpec{})),
		schemas.ValuesSchema("rancher"):     values(reflector.Reflect(RancherValues{})),
		schemas.ValuesSchema("fleet"):       values(reflector.Reflect(FleetValues{})),
		schemas.ValuesSchema("fleet-agent"): values(reflector.Reflect(FleetAgentValues{})),
	} {
		text, err := json.MarshalIndent(schema, "", "  ")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join("json", name+".json"), append(text, '\n'), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// mapMetadata keeps Kubernetes' metadata to the one field that Farrier needs.
func mapMetadata(t reflect.Type) *jsonschema.Schema {
	if t != reflect.TypeFor[metav1.ObjectMeta]() {
		return nil
	}
	properties := jsonschema.NewProperties()
	properties.Set("name", &jsonschema.Schema{Type: "string", Pattern: "^" + dnsName + "$"})
	return &jsonschema.Schema{Type: "object", Properties: properties, Required: []string{"name"}}
}

func profile(s *jsonschema.Schema) *jsonschema.Schema {
	s.Properties.Value("apiVersion").Const = schemas.APIVersion
	s.Properties.Value("kind").Const = schemas.ProfileKind
	s.Required = []string{"apiVersion", "kind", "metadata"}
	toleration(s.Definitions["Toleration"])
	spec := s.Definitions["ProfileSpec"].Properties
	label := spec.Value("nodeSelector").AdditionalProperties
	label.Pattern, label.MaxLength = "^("+labelValue+")?$", new(uint64(63))
	spec.Value("priorityClassName").Pattern = "^(" + dnsName + ")?$"
	return nullable(s)
}

func values(s *jsonschema.Schema) *jsonschema.Schema {
	open(s, "Toleration", "EnvVar")
	toleration(s.Definitions["Toleration"])
	// A profile cannot have these: a cluster without their feature gate would refuse every pod.
	operator := s.Definitions["Toleration"].Properties.Value("operator")
	operator.Enum = append(operator.Enum, "Gt", "Lt")
	for _, name := range []string{"TolerationList", "EnvList"} {
		if list := s.Definitions[name]; list != nil {
			allow(list, "object")
			list.MaxProperties = new(uint64)
		}
	}
	if chart := s.Definitions["SystemChart"]; chart != nil {
		allow(chart, "string")
	}
	return nullable(s)
}

func toleration(s *jsonschema.Schema) {
	s.Properties.Value("key").Pattern = "^((" + dnsName + "/)?" + labelValue + ")?$"
	s.Properties.Value("value").Pattern = "^(" + labelValue + ")?$"
	s.Properties.Value("operator").Enum = []any{"Equal", "Exists", ""}
	s.Properties.Value("effect").Enum = []any{"NoSchedule", "PreferNoSchedule", "NoExecute", ""}
}

// open admits unknown fields everywhere but in the named types.
func open(s *jsonschema.Schema, closed ...string) *jsonschema.Schema {
	s.AdditionalProperties = nil
	for name, definition := range s.Definitions {
		if definition.AdditionalProperties == jsonschema.FalseSchema && !slices.Contains(closed, name) {
			definition.AdditionalProperties = nil
		}
	}
	return s
}

// nullable admits a key with nothing after it wherever the key is optional, as
// Kubernetes and Helm do.
func nullable(root *jsonschema.Schema) *jsonschema.Schema {
	objects := []*jsonschema.Schema{root}
	for _, definition := range root.Definitions {
		objects = append(objects, definition)
	}
	for _, object := range objects {
		for name, field := range object.Properties.FromOldest() {
			if slices.Contains(object.Required, name) {
				continue
			}
			if field.Ref != "" {
				field = root.Definitions[filepath.Base(field.Ref)]
			}
			allow(field, "null")
		}
	}
	return root
}

// allow adds a second type, which the library's one-type field cannot hold.
func allow(s *jsonschema.Schema, name string) {
	if s.Type != "" {
		s.Extras, s.Type = map[string]any{"type": []string{s.Type}}, ""
	}
	if types := s.Extras["type"].([]string); !slices.Contains(types, name) {
		s.Extras["type"] = append(types, name)
	}
}
