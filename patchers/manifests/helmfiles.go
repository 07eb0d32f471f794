package manifests

// A helmfile is often a template, so what it names is found in its text.

import (
	"bytes"
	"path"
	"regexp"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
)

type helmfile struct {
	path, abs string
	data      []byte
	// file is nil for one whose name says that it is a template.
	file *inputs.File
}

var (
	helmfileReleases = regexp.MustCompile(`(?m)^releases:`)
	valuesFileName   = regexp.MustCompile(`[\w./-]+\.(ya?ml|json)\b`)
)

func isHelmfileName(name string) bool {
	return strings.Contains(name, "helmfile")
}

func findHelmfiles(set *inputs.Set, templates []File) (found []helmfile) {
	for _, f := range set.Files {
		if f.Holds("releases:") && helmfileReleases.Match(f.Data) {
			found = append(found, helmfile{f.Path, f.Abs, f.Data, f})
		}
	}
	for _, f := range templates {
		if helmfileReleases.Match(f.Data) {
			found = append(found, helmfile{f.Path, set.Abs(f.Path), f.Data, nil})
		}
	}
	return found
}

// each visits the matches outside comments.
func (h helmfile) each(pattern *regexp.Regexp, visit func(at finding.Place, match [][]byte)) {
	number := 0
	for line := range bytes.Lines(h.data) {
		number++
		line, _, _ = bytes.Cut(line, []byte("#"))
		for _, match := range pattern.FindAllSubmatch(line, -1) {
			visit(finding.Place{File: h.path, Line: number}, match)
		}
	}
}

func (h helmfile) mentions() (found []mention) {
	h.each(valuesFileName, func(at finding.Place, match [][]byte) {
		found = append(found, mention{at: at, beside: path.Join(path.Dir(h.abs), string(match[0]))})
	})
	return found
}
