package doctor

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// RKE2Taints reads one RKE2 or K3s configuration file, on top of the taints of
// the files before it: node-taint replaces those, and node-taint+ adds to them.
// Its errors quote nothing else of the file, which may hold a token.
func RKE2Taints(config []byte, earlier []corev1.Taint) ([]corev1.Taint, error) {
	file, err := yamldoc.Parse(config)
	if err != nil {
		return nil, err
	}
	// RKE2 reads only the first document.
	if len(file.Documents) == 0 || file.Documents[0].Value == nil {
		return earlier, nil
	}
	document := file.Documents[0]
	settings, isMap := document.Value.(map[string]any)
	if !isMap {
		return nil, fmt.Errorf("line %d: this is not a map of settings; name RKE2's config.yaml", document.Line(nil))
	}
	if _, replaces := settings["node-taint"]; replaces {
		earlier = nil
	}
	for _, key := range []string{"node-taint", "node-taint+"} {
		entries, isList := settings[key].([]any)
		if !isList {
			entries = []any{settings[key]}
		}
		for i, entry := range entries {
			taints, err := parseNodeTaint(entry)
			if err != nil {
				return nil, fmt.Errorf("line %d: %s: %w", document.Line(schemas.Path{key}.Index(i)), key, err)
			}
			earlier = slices.Concat(earlier, taints)
		}
	}
	return earlier, nil
}

// parseNodeTaint splits at commas, as the kubelet does.
func parseNodeTaint(entry any) ([]corev1.Taint, error) {
	joined, isText := entry.(string)
	if !isText && entry != nil {
		return nil, errors.New("a taint is text; write KEY[=VALUE]:EFFECT, with no space after the colon")
	}
	var taints []corev1.Taint
	for text := range strings.FieldsFuncSeq(joined, func(r rune) bool { return r == ',' }) {
		taint, err := ParseTaint(text)
		if err != nil {
			return nil, err
		}
		taints = append(taints, taint)
	}
	return taints, nil
}

// missingTaints has a finding for each registered taint that a node lacks.
func missingTaints(q Question, selected []*corev1.Node) []schemas.Finding {
	var findings []schemas.Finding
	for i, taint := range q.Registered {
		same := func(t corev1.Taint) bool { return t.ToString() == taint.ToString() }
		var lacking []string
		overwrite := ""
		for _, node := range selected {
			if !slices.ContainsFunc(node.Spec.Taints, same) {
				lacking = append(lacking, node.Name)
			}
			if slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.MatchTaint(&taint) && !same(t) }) {
				overwrite = " --overwrite"
			}
		}
		if len(lacking) == 0 || slices.ContainsFunc(q.Registered[:i], same) {
			continue
		}
		caution := "See what it would strand with doctor --taint"
		if q.Selector == nil {
			caution = "If the file is not for every node, give --selector. " + caution
		}
		findings = append(findings, schemas.CodeTaintMissing.Finding(
			"node-taint %s is missing from %s: RKE2 applies it only when a node registers. %s, then run: kubectl taint nodes %s %s%s",
			taint.ToString(), some(lacking), caution, strings.Join(lacking, " "), taint.ToString(), overwrite))
	}
	return findings
}
