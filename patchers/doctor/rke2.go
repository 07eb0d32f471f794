package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// RKE2Taints reads one RKE2 or K3s configuration file, on top of the taints of
// the files before it. Keys count in the order of the file, repeats included:
// node-taint replaces what came before, and node-taint+ adds to it.
// Its errors quote nothing else of the file, which may hold a token.
func RKE2Taints(config []byte, taints []corev1.Taint) ([]corev1.Taint, error) {
	// yamldoc's errors quote no value, but its maps have no order.
	_, err := yamldoc.Parse(config)
	fault, located := errors.AsType[*yamldoc.Error](err)
	if located && !fault.RepeatedKey {
		return nil, err
	}
	// RKE2 reads only the first document.
	var document yaml.Node
	if yaml.Unmarshal(config, &document) != nil {
		return nil, errors.New("line 1: not valid YAML; name RKE2's config.yaml")
	}
	if len(document.Content) == 0 || document.Content[0].Tag == "!!null" {
		return taints, nil
	}
	settings := document.Content[0]
	if settings.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: this is not a map of settings; name RKE2's config.yaml", settings.Line)
	}
	for setting := range slices.Chunk(settings.Content, 2) {
		name, appends := strings.CutSuffix(setting[0].Value, "+")
		if name != "node-taint" {
			continue
		}
		if !appends {
			taints = nil
		}
		stated, err := parseNodeTaint(setting[1])
		if err != nil {
			return nil, err
		}
		taints = slices.Concat(taints, stated)
	}
	return taints, nil
}

// parseNodeTaint reads a string or a list of them, and splits at commas as the kubelet does.
func parseNodeTaint(value *yaml.Node) ([]corev1.Taint, error) {
	value = cmp.Or(value.Alias, value)
	entries := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		entries = value.Content
	}
	var taints []corev1.Taint
	for _, entry := range entries {
		var joined string
		if entry.Decode(&joined) != nil {
			return nil, fmt.Errorf("line %d: node-taint: a taint is text; "+
				"write KEY[=VALUE]:EFFECT, with no space after the colon", entry.Line)
		}
		for text := range strings.FieldsFuncSeq(joined, func(r rune) bool { return r == ',' }) {
			taint, err := ParseTaint(text)
			if err != nil {
				return nil, fmt.Errorf("line %d: node-taint: %w", entry.Line, err)
			}
			taints = append(taints, taint)
		}
	}
	return taints, nil
}

// missingTaints has a finding for each registered taint that a node lacks.
func (e *examination) missingTaints() []schemas.Finding {
	var findings []schemas.Finding
	for i, taint := range e.Registered {
		same := func(t corev1.Taint) bool { return t.ToString() == taint.ToString() }
		differs := func(t corev1.Taint) bool { return t.MatchTaint(&taint) && !same(t) }
		var lacking []string
		overwrite := ""
		for _, node := range e.selected {
			if !slices.ContainsFunc(node.Spec.Taints, same) {
				lacking = append(lacking, node.Name)
			}
			if slices.ContainsFunc(node.Spec.Taints, differs) {
				overwrite = " --overwrite"
			}
		}
		if len(lacking) == 0 || slices.ContainsFunc(e.Registered[:i], same) {
			continue
		}
		caution := "See what it would strand with doctor --taint"
		if e.Selector == nil {
			caution = "If the file is not for every node, give --selector. " + caution
		}
		findings = append(findings, schemas.CodeTaintMissing.Finding(
			"node-taint %s is missing from %s: RKE2 applies it only when a node registers. "+
				"%s, then run: kubectl taint nodes %s %s%s",
			taint.ToString(), some(lacking), caution, strings.Join(lacking, " "), taint.ToString(), overwrite))
	}
	return findings
}
