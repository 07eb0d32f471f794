package build

// What each kustomization takes in. That decides which builds there are, which are
// worth making, and which files each may see. It never decides what comes out.

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/schemas"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsKustomization says whether kustomize takes a file of this name for its own.
func IsKustomization(name string) bool {
	return slices.Contains(kustomizationNames, path.Base(name))
}

// folder is one kustomization. Its paths are absolute.
type folder struct {
	path string
	// file is nil where Flux generates the kustomization, and recipe also where the file is broken.
	file   *inputs.File
	recipe *inputs.Object
	// generated is what Flux lists, relative to the folder.
	generated []string

	folders   []*folder
	resources []string
	// others are its patches, generators' sources and configurations.
	others []string
	gaps   []Gap
	// omitted are the entries without which the rest can still be built.
	omitted []string
}

// remote matches what kustomize would fetch or clone.
var remote = regexp.MustCompile(`(?i)^(git::|\w+://|[a-z][a-z\d-]*@|github\.com[/:])`)

func (r *Repository) kustomizationIn(dir string) *inputs.File {
	for _, onDisk := range []bool{false, true} {
		for _, name := range kustomizationNames {
			name = path.Join(dir, name)
			if (onDisk || r.Listed(name)) && r.File(name) != nil {
				return r.File(name)
			}
		}
	}
	return nil
}

// folderAt is nil for a folder with no kustomization.
func (r *Repository) folderAt(dir string) *folder {
	if f, asked := r.folders[dir]; asked {
		return f
	}
	file := r.kustomizationIn(dir)
	if file == nil {
		r.folders[dir] = nil
		return nil
	}
	f := &folder{path: dir, file: file}
	r.folders[dir] = f
	if err := file.Parse(); err != nil {
		f.gaps = []Gap{{At: Place{File: file}, Cause: err.Error(), Remedy: "correct it"}}
	}
	if objects := file.Objects(); len(objects) > 0 {
		f.recipe = objects[0]
		r.readRecipe(f)
	}
	return f
}

func (r *Repository) readRecipe(f *folder) {
	for _, field := range []string{"resources", "bases", "components"} {
		for i, entry := range f.recipe.List(field) {
			if name := inputs.Text(entry); !r.include(f, name) {
				gap := missing(placeOf(f.recipe, schemas.Path{field}.Index(i)), name)
				gap.Partial = field != "components"
				f.gaps, f.omitted = append(f.gaps, gap), append(f.omitted, name)
			}
		}
	}
	if len(f.recipe.List("helmCharts")) > 0 {
		f.omitted = append(f.omitted, "helmCharts")
		f.gaps = append(f.gaps, Gap{
			At: placeOf(f.recipe, schemas.Path{"helmCharts"}), Partial: true,
			Cause: "it has helmCharts, which Flux does not build", Remedy: checkRendered,
		})
	}
	r.findOthers(f, f.recipe.Value, nil)
}

func missing(at Place, name string) Gap {
	if remote.MatchString(name) {
		return Gap{
			At: at, Lacks: name,
			Cause:  "this entry is remote, and Farrier fetches nothing",
			Remedy: "copy it into the repository, or " + checkRendered,
		}
	}
	return Gap{
		At: at, Lacks: name,
		Cause: name + " is not among the inputs", Remedy: "correct the path, or pass the folder that holds it",
	}
}

func (f *folder) resolve(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(f.path, name)
}

// include is false for an entry that is not among the inputs.
func (r *Repository) include(f *folder, name string) bool {
	abs := f.resolve(name)
	if remote.MatchString(name) {
		return false
	}
	if !r.Listed(abs) {
		if included := r.folderAt(abs); included != nil {
			f.folders = append(f.folders, included)
			return true
		}
		if r.File(abs) == nil {
			return false
		}
	}
	f.resources = append(f.resources, abs)
	return true
}

var (
	// fileFields name files, in a kustomization or in a built-in plugin's configuration.
	fileFields = []string{
		"path", "paths", "files", "env", "envs", "crds", "configurations", "patchesStrategicMerge", "targetFilePath",
	}
	// pluginFields name configurations, or hold them.
	pluginFields = []string{"generators", "transformers", "validators"}
	// opaqueFields have a path that is a field's, or keys that are the user's.
	opaqueFields = []string{
		"fieldSpecs", "fields", "labels", "commonLabels", "commonAnnotations", "metadata", "options",
	}
)

// findOthers goes through a recipe, or a plugin's configuration, for the files that it names.
func (r *Repository) findOthers(f *folder, value any, at schemas.Path) {
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if !slices.Contains(opaqueFields, key) {
				r.findOthers(f, v[key], schemas.Path{key})
			}
		}
	case []any:
		for _, item := range v {
			r.findOthers(f, item, at)
		}
	case string:
		if len(at) > 0 && slices.Contains(pluginFields, at[0]) {
			r.findConfigurations(f, v)
		} else if len(at) > 0 && slices.Contains(fileFields, at[0]) && !strings.Contains(v, "\n") {
			_, name := keyAndFile(v)
			f.others = append(f.others, f.resolve(name))
		}
	}
}

// keyAndFile reads a generator's KEY=FILE or FILE.
func keyAndFile(entry string) (key, file string) {
	key, file, renamed := strings.Cut(entry, "=")
	if !renamed {
		return path.Base(entry), entry
	}
	return key, file
}

// findConfigurations follows an entry of pluginFields, which is a file, a folder or YAML.
func (r *Repository) findConfigurations(f *folder, entry string) {
	if strings.Contains(entry, "\n") {
		for _, document := range r.documents(entry) {
			r.findOthers(f, document.Value, nil)
		}
		return
	}
	names := []string{f.resolve(entry)}
	if plugins := r.folderAt(names[0]); plugins != nil {
		names = nil
		for _, g := range closure(plugins) {
			f.others = slices.Concat(f.others, g.others, []string{g.file.Abs})
			names = append(names, g.resources...)
		}
	}
	for _, name := range names {
		if slices.Contains(f.others, name) || r.File(name) == nil {
			continue
		}
		f.others = append(f.others, name)
		for _, configuration := range r.File(name).Objects() {
			r.findOthers(f, configuration.Value, nil)
		}
	}
}

// closure lists the folders and all that they include, each after what it includes.
func closure(tops ...*folder) []*folder {
	var all []*folder
	seen := map[*folder]bool{}
	var visit func(*folder)
	visit = func(f *folder) {
		if seen[f] {
			return
		}
		seen[f] = true
		for _, included := range f.folders {
			visit(included)
		}
		all = append(all, f)
	}
	for _, top := range tops {
		visit(top)
	}
	return all
}
