// Package postrender applies the rules to the manifests that Helm has rendered.
package postrender

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

// Options say what the stream may not.
type Options struct {
	// Chart is rancher, fleet or fleet-agent.
	Chart        string
	ChartVersion string
	// Profiles may have the default one, which applies when Run is given none.
	Profiles []*schemas.PatchProfile
	Allow    schemas.Consent
	Reader   finding.Reader
	// Caps bound the run, and are limit.Command unless set. Past one, the error holds a *limit.Error.
	Caps limit.Caps
}

const workloadKind = `kind"?:\s*["']?(Deployment|StatefulSet|DaemonSet|Job|CronJob|Pod)\b`

var (
	documentStart = regexp.MustCompile(`(?m)^---(\s|$)`)
	// The rules read workloads and rancher-config. In other documents a repeated
	// key does no harm, and Helm accepts it.
	ofInterest = regexp.MustCompile(workloadKind + "|" + catalog.RancherConfig)
)

// piece is the text of one document, as it will be passed on.
type piece struct {
	text   []byte
	parsed *yamldoc.File
}

// Run returns the stream with the profile applied, changed only where it must be.
// With an error finding the stream is nil. An error means unreadable input.
func Run(stream []byte, profile *schemas.PatchProfile, options Options) ([]byte, schemas.Report, error) {
	report := schemas.Report{Releases: []schemas.ReleaseReport{}, Findings: []schemas.Finding{}}
	choices := patchers.Options{
		Profile: profile, ChartVersion: options.ChartVersion, Allow: options.Allow, Reader: options.Reader,
	}
	if options.Chart != "" && catalog.Find(options.Chart) == nil {
		known := strings.Join(patchers.Charts(), ", ")
		return nil, report, fmt.Errorf("no rules for the chart %.80q; use one of %s", options.Chart, known)
	}
	pieces, objects, err := split(stream, profile, limit.NewTally(options.Caps))
	if err := errors.Join(err, choices.Validate()); err != nil {
		return nil, report, err
	}
	rendered := &installer.Stream{Objects: objects, Chart: options.Chart}
	plan := patchers.Run(rendered, patchers.Site{Profiles: options.Profiles}, choices)
	if !plan.Ours {
		f := finding.New(schemas.CodeNoRelease, finding.Place{},
			"passed on as it is: the stream holds no rancher, fleet or fleet-agent workload")
		report.Findings = choices.Reporter().Report(f.Do("if it should, name the chart and its version"))
		return stream, report, nil
	}
	if report.Releases = append(report.Releases, plan.Report); report.HasError() {
		return nil, report, nil
	}
	out, err := join(pieces, rendered.Patched)
	return out, report, err
}

// split returns an object, or nil, for each document of each parsed piece.
func split(stream []byte, profile *schemas.PatchProfile, tally *limit.Tally) ([]piece, []patchers.Object, error) {
	var pieces []piece
	var objects []patchers.Object
	start := 0
	for _, border := range append(documentStart.FindAllIndex(stream, -1), []int{len(stream)}) {
		parsed, err := yamldoc.ParseWithin(stream[start:border[0]], tally)
		p := piece{text: stream[start:border[0]], parsed: parsed}
		if errors.As(err, new(*limit.Error)) {
			return nil, nil, err
		}
		var syntax *yamldoc.Error
		if errors.As(err, &syntax) && (ofInterest.Match(p.text) || !syntax.RepeatedKey) {
			syntax.Line += bytes.Count(stream[:start], []byte("\n"))
			return nil, nil, syntax
		}
		if p.parsed != nil {
			if err := count(tally, p, profile); err != nil {
				return nil, nil, err
			}
			for _, document := range p.parsed.Documents {
				object, _ := document.Value.(patchers.Object)
				objects = append(objects, object)
			}
		}
		pieces, start = append(pieces, p), border[0]
	}
	return pieces, objects, nil
}

// count adds the documents that the rules will work on, each with its copy of the profile.
func count(tally *limit.Tally, p piece, profile *schemas.PatchProfile) error {
	if !ofInterest.Match(p.text) {
		return nil
	}
	for _, document := range p.parsed.Documents {
		err := cmp.Or(yamldoc.CountValues(tally, document.Value), tally.Add(limit.Values, limit.ProfileNodes(profile)))
		if err != nil {
			return err
		}
	}
	return nil
}

func join(pieces []piece, planned []patchers.Object) (out []byte, err error) {
	for _, p := range pieces {
		want := map[int]any{}
		for i := 0; p.parsed != nil && i < len(p.parsed.Documents); i++ {
			if planned[0] != nil && !reflect.DeepEqual(any(planned[0]), p.parsed.Documents[i].Value) {
				want[i] = planned[0]
			}
			planned = planned[1:]
		}
		if len(want) > 0 {
			if p.text, err = p.parsed.Edit(want); err != nil {
				return nil, err
			}
		}
		out = append(out, p.text...)
	}
	return out, nil
}
