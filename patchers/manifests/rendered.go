package manifests

// check also judges what Helm has rendered. That is the proof for any installer.

import (
	"cmp"
	"path"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

// isRendered finds the comment with which Helm starts each object of our charts.
func isRendered(f *inputs.File) bool {
	return f.Holds("# Source: ") && slices.ContainsFunc(patchers.Charts(), func(chart string) bool {
		return f.Holds(chart + "/templates/")
	})
}

// checkRendered takes the files that were named, and those in a folder that Helm has signed.
func checkRendered(r *run) error {
	if r.Check == nil {
		return nil
	}
	var servers []*inputs.Object
	// helm template --output-dir writes a file for each template.
	beside := map[string][]*inputs.File{}
	for _, file := range r.repo.Files {
		if file.Found && !isRendered(file) || !file.Holds(patchers.Charts()...) {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(file.Objects()), func(o *inputs.Object) bool {
			return !installer.IsServer(o.Value)
		})
		if servers = append(servers, own...); len(own) == 0 {
			beside[path.Dir(file.Abs)] = append(beside[path.Dir(file.Abs)], file)
		}
	}
	for _, server := range servers {
		files := append([]*inputs.File{server.File}, beside[path.Dir(server.File.Abs)]...)
		if err := r.checkServer(server, files); err != nil {
			return inputs.Located(server.File.Path, err)
		}
	}
	return nil
}

func (r *run) checkServer(server *inputs.Object, files []*inputs.File) error {
	rendered := &installer.Rendered{Server: server.Value, At: finding.Place{Line: server.Line(nil)}}
	for _, file := range files {
		for _, o := range file.Objects() {
			rendered.Objects = append(rendered.Objects, o.Value)
		}
	}
	tally := r.repo.Tally()
	if err := cmp.Or(tally.Add(limit.Releases, 1), tally.Add(limit.Values, len(rendered.Objects))); err != nil {
		return err
	}
	for _, b := range r.repo.Holders(server.File) {
		if b.Patches(func(text []byte) bool {
			return inputs.Holds(text, "Deployment", "Job", "/spec/template", "rancher-config")
		}) {
			rendered.Doubts = append(rendered.Doubts, finding.New(schemas.CodeUnchecked, rendered.At,
				"the build %s patches these objects", b.Name()).Do("check what kustomize build prints"))
		}
	}
	anchor := r.repo.Loose(server)
	options := r.options(anchor)
	options.Charts = nil
	if outcome := patchers.Run(rendered, r.site(anchor), options); outcome.Ours {
		outcome.Report.File = server.File.Path
		r.reports = append(r.reports, outcome.Report)
	}
	return nil
}
