package output

import (
	"cmp"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/summary"
	"github.com/farrier-io/farrier/schemas"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// The parts of SARIF 2.1.0 that a report needs.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               schemas.Code `json:"id"`
		ShortDescription sarifText    `json:"shortDescription"`
		Help             sarifText    `json:"help"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID       schemas.Code       `json:"ruleId"`
		Level        string             `json:"level"`
		Message      sarifText          `json:"message"`
		Locations    []sarifLocation    `json:"locations"`
		Suppressions []sarifSuppression `json:"suppressions,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifSuppression struct {
		Kind string `json:"kind"`
	}
)

var sarifLevels = map[schemas.Severity]string{
	schemas.SeverityError: "error", schemas.SeverityWarning: "warning", schemas.SeverityInfo: "note",
}

// Brackets would start a link, and braces a placeholder.
var sarifEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// SARIF writes a result for each message. GitHub refuses a result with no location,
// so a message that has none is put at the start of the fallback path.
func SARIF(w io.Writer, report schemas.Report, version, fallback string) error {
	run := sarifRun{Results: []sarifResult{}}
	driver := sarifDriver{Name: "Farrier", Version: version, Rules: []sarifRule{}}
	for _, m := range summary.Messages(report) {
		if !slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == m.Code }) {
			help := sarifText{"See " + string(m.Code) + " in docs/findings.md of Farrier's manual."}
			rule := sarifRule{ID: m.Code, ShortDescription: sarifText{string(m.Code)}, Help: help}
			driver.Rules = append(driver.Rules, rule)
		}
		text := sentence(m)
		for _, paste := range m.Pastes {
			text += "\nPaste under the profile's spec:\n" + paste
		}
		message := sarifText{sarifEscapes.Replace(text)}
		result := sarifResult{RuleID: m.Code, Level: sarifLevels[m.Severity], Message: message}
		result.Locations = []sarifLocation{locate(cmp.Or(m.File, fallback), m.Line)}
		if m.Allowed {
			result.Suppressions = []sarifSuppression{{Kind: "external"}}
		}
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver = driver
	return JSON(w, sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}})
}

func locate(file string, line int) (location sarifLocation) {
	uri := url.URL{Path: path.Clean(file)}
	if path.IsAbs(file) {
		uri.Scheme = "file"
	}
	location.Physical.Artifact.URI = uri.String()
	location.Physical.Region.StartLine = max(line, 1)
	return location
}
