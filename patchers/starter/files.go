package starter

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strings"
	"text/template"

	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// ChartVersion is that of Farrier's own chart, in this source.
const ChartVersion = "0.1.0"

// File is one to create.
type File struct {
	Path string
	Data []byte
}

// Folder is where Farrier's files are kept, with forward slashes.
type Folder string

// ProfilePath is that of the profile with this name.
func (f Folder) ProfilePath(name string) string {
	return path.Join(string(f), "profiles", name+".yaml")
}

// ProfileFiles are the profile, and an empty kustomization above it. Without that, a Flux Kustomization
// that sweeps the folder would apply the profile, and fail as a whole in a cluster that lacks its CRD.
func (f Folder) ProfileFiles(profile *schemas.PatchProfile) []File {
	return []File{
		{f.ProfilePath(profile.Name), ProfileText(profile)},
		{path.Join(string(f), "kustomization.yaml"), fill("kustomization.yaml", Install{})},
	}
}

// ProfileText is the profile as a file.
func ProfileText(profile *schemas.PatchProfile) []byte {
	return fill("profile.yaml", Install{Profile: profile})
}

// Install says how Flux is to install Farrier.
type Install struct {
	Profile *schemas.PatchProfile
	// Registry has the image as REGISTRY/farrier, and the chart as REGISTRY/charts/farrier.
	Registry string
	Version  string
	// InRepository is the Folder's path from the root of its Git repository.
	InRepository string
}

var registrySyntax = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9.-]*(:[0-9]+)?(/[a-z0-9][a-z0-9._-]*)*$`)

// FluxFiles are Farrier's release, and in each cluster's folder the Kustomizations that apply it and the profiles.
func (f Folder) FluxFiles(install Install, clusters []string) ([]File, error) {
	install.Registry = strings.TrimSuffix(strings.TrimPrefix(install.Registry, "oci://"), "/")
	if !registrySyntax.MatchString(install.Registry) {
		return nil, fmt.Errorf("the registry %q is not HOST[:PORT][/PATH]; "+
			"write it as in registry.example.com/platform", install.Registry)
	}
	files := []File{{path.Join(string(f), "install", "release.yaml"), fill("release.yaml", install)}}
	for _, cluster := range clusters {
		files = append(files, File{path.Join(cluster, "farrier.yaml"), fill("cluster.yaml", install)})
	}
	return files, nil
}

// Values are those of Farrier's chart. Nothing patches Farrier's own pods, so they get the profile's placement here.
func (i Install) Values() map[string]any {
	values := map[string]any{
		"image":             map[string]any{"repository": i.Registry + "/farrier"},
		"releaseNamespaces": []any{"cattle-system"},
		"podAdmission":      map[string]any{"profile": i.Profile.Name},
	}
	spec := i.Spec()
	for _, key := range []string{"tolerations", "nodeSelector", "priorityClassName"} {
		if value, set := spec[key]; set {
			values[key] = value
		}
	}
	return values
}

// Spec is the profile's, as it is written.
func (i Install) Spec() (spec map[string]any) {
	encoded, _ := json.Marshal(i.Profile.Spec) // plain structs always encode
	_ = json.Unmarshal(encoded, &spec)
	return spec
}

//go:embed templates
var templates embed.FS

// field writes a key and its value as YAML, indented, and quoted where that is needed.
func field(indent int, key string, value any) string {
	text := strings.TrimSuffix(yamldoc.Marshal(map[string]any{key: value}), "\n")
	return strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", indent))
}

func fill(name string, install Install) []byte {
	parsed := template.Must(template.New(name).Funcs(template.FuncMap{"field": field}).ParseFS(templates, "templates/"+name))
	var text bytes.Buffer
	if err := parsed.Execute(&text, install); err != nil {
		panic(err) // the templates are fixed, and no input can fail them
	}
	return text.Bytes()
}
