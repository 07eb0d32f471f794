// Package postrender applies the rules to the manifests that Helm has rendered.
package postrender

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/budget"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// Options say what the stream may not.
type Options struct {
	// Chart is rancher, fleet or fleet-agent.
	Chart        string
	ChartVersion string
	// MaxMemory, if set, is the bytes that Run may take by its own estimate.
	// Past it, the error is patchers.ErrTooLarge.
	MaxMemory int
}

var (
	documentStart = regexp.MustCompile(`(?m)^---(\s|$)`)
	// The rules read workloads and rancher-config. In other documents a repeated
	// key does no harm, and Helm accepts it.
	ofInterest = regexp.MustCompile(`kind"?:\s*["']?(Deployment|StatefulSet|DaemonSet|Job|CronJob|Pod)\b|` + catalog.RancherConfig)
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
	choices := patchers.Options{Profile: profile, ChartVersion: options.ChartVersion}
	if options.Chart != "" && catalog.Find(options.Chart) == nil {
		return nil, report, fmt.Errorf("no rules for the chart %.80q; use one of %s", options.Chart, strings.Join(patchers.Charts(), ", "))
	}
	pieces, objects, err := split(stream, spender(stream, profile, options.MaxMemory))
	if err := errors.Join(err, choices.Validate()); err != nil {
		return nil, report, err
	}
	planned, plan := patchers.DecideRendered(objects, options.Chart, choices)
	if !plan.Ours {
		report.Findings = append(report.Findings, schemas.CodeNoRelease.Finding(
			"passed on as it is: the stream holds no rancher, fleet or fleet-agent workload; if it should, give --chart and --chart-version"))
		return stream, report, nil
	}
	if report.Releases = append(report.Releases, plan.Report); report.HasError() {
		return nil, report, nil
	}
	out, err := join(pieces, planned)
	return out, report, err
}

// split returns an object, or nil, for each document of each parsed piece.
func split(stream []byte, spend func(piece) error) (pieces []piece, objects []patchers.Object, err error) {
	if err := spend(piece{}); err != nil {
		return nil, nil, err
	}
	start := 0
	for _, border := range append(documentStart.FindAllIndex(stream, -1), []int{len(stream)}) {
		p := piece{text: stream[start:border[0]]}
		p.parsed, err = yamldoc.Parse(p.text)
		var syntax *yamldoc.Error
		if errors.As(err, &syntax) && (ofInterest.Match(p.text) || !syntax.RepeatedKey) {
			syntax.Line += bytes.Count(stream[:start], []byte("\n"))
			return nil, nil, syntax
		}
		if err := spend(p); err != nil {
			return nil, nil, err
		}
		if p.parsed != nil {
			for _, document := range p.parsed.Documents {
				object, _ := document.Value.(patchers.Object)
				objects = append(objects, object)
			}
		}
		pieces, start = append(pieces, p), border[0]
	}
	return pieces, objects, nil
}

// spender returns what counts each piece against the limit. All of them are kept
// until the end, and each has its own allowance for aliases.
func spender(stream []byte, profile *schemas.PatchProfile, limit int) func(piece) error {
	if limit == 0 {
		return func(piece) error { return nil }
	}
	left := budget.Budget(limit)
	left.Parse(string(stream))
	return func(p piece) error {
		for i := 0; p.parsed != nil && i < len(p.parsed.Documents); i++ {
			left.Plan(p.parsed.Documents[i].Value)
			if ofInterest.Match(p.text) {
				left.Apply(profile)
			}
		}
		return left.Err()
	}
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
