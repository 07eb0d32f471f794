package yamldoc

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/farrier-io/farrier/patchers/limit"
)

const (
	maxDepth = 100
	// Aliases may expand to this many bytes more than the file's own size.
	aliasAllowance = 4 << 20
	// nodeCost is what a node counts for, besides its text.
	nodeCost = 32
)

// yaml11Booleans are strings to kustomize, and booleans to Helm.
var yaml11Booleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// decoder turns nodes into values. The library's own decoding has no say over
// depth, expansion or timestamps, and its errors quote values.
type decoder struct {
	helm    bool
	budget  int
	inAlias int
	aliased bool

	tally *limit.Tally
	// nodes is how many have been decoded, and counted how many the tally has.
	nodes, counted int
}

func (d *decoder) document(root *yaml.Node) (*Document, error) {
	d.aliased = false
	budget := d.budget
	value, err := d.value(root, 0)
	more := max(d.nodes-d.counted, 0)
	d.counted += more
	// Aliases that went too far have taken their time, so they count too.
	past := cmp.Or(d.tally.Add(limit.Nodes, more), d.tally.Add(limit.Bytes, budget-d.budget))
	return &Document{Value: value, root: root, aliased: d.aliased}, cmp.Or(err, past)
}

func (d *decoder) value(node *yaml.Node, depth int) (any, error) {
	if depth > maxDepth {
		return nil, tooDeep(node.Line)
	}
	d.nodes++
	if d.inAlias > 0 {
		d.budget -= nodeCost + len(node.Value)
		if d.budget < 0 {
			const problem = "aliases expand to too much data; write the repeated parts out, or use fewer"
			return nil, &Error{Line: node.Line, Problem: problem}
		}
	}
	switch node.Kind {
	case yaml.AliasNode:
		d.aliased = true
		d.inAlias++
		defer func() { d.inAlias-- }()
		return d.value(node.Alias, depth)
	case yaml.MappingNode:
		return d.mapping(node, depth)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			var err error
			if items[i], err = d.value(item, depth+1); err != nil {
				return nil, err
			}
		}
		return items, nil
	default:
		return d.scalar(node)
	}
}

func (d *decoder) mapping(node *yaml.Node, depth int) (any, error) {
	fields := make(map[string]any, len(node.Content)/2)
	var merge *yaml.Node
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if key.Kind != yaml.ScalarNode {
			const problem = "a key is not plain text; " +
				"quote a value that starts with { or [, and render a template first"
			return nil, &Error{Line: key.Line, Problem: problem}
		}
		if key.Style == 0 && strings.HasPrefix(key.Value, "\u00A0") {
			return nil, noBreakSpace(key.Line)
		}
		// Helm takes the last of a repeated key, and kustomize refuses it.
		if _, repeated := fields[key.Value]; repeated && !d.helm || merge != nil && isMerge(key) {
			return nil, repeatedKey(key, depth)
		}
		if isMerge(key) {
			merge = value
			continue
		}
		d.nodes++
		if d.inAlias > 0 {
			d.budget -= len(key.Value)
		}
		var err error
		if fields[key.Value], err = d.value(value, depth+1); err != nil {
			return nil, err
		}
	}
	if merge == nil {
		return fields, nil
	}
	return fields, d.merge(fields, merge, depth)
}

// merge adds the merged keys that fields lacks.
func (d *decoder) merge(fields map[string]any, merge *yaml.Node, depth int) error {
	for _, source := range mergeSources(merge) {
		value, err := d.value(source, depth+1)
		if err != nil {
			return err
		}
		merged, ok := value.(map[string]any)
		if !ok {
			return &Error{Line: source.Line, Problem: "<< merges something that is not a map; point it at a map"}
		}
		for key, value := range merged {
			if _, set := fields[key]; !set {
				fields[key] = value
			}
		}
	}
	return nil
}

func isMerge(key *yaml.Node) bool {
	return key.Tag == "!!merge" && key.Value == "<<"
}

func mergeSources(merge *yaml.Node) []*yaml.Node {
	if merge.Kind == yaml.SequenceNode {
		return merge.Content
	}
	return []*yaml.Node{merge}
}

func (d *decoder) scalar(node *yaml.Node) (any, error) {
	switch node.ShortTag() {
	case "!!null", "!!bool", "!!int", "!!float":
	default:
		if !d.helm || node.Style != 0 {
			return node.Value, nil
		}
		if boolean, is := yaml11Booleans[node.Value]; is {
			return boolean, nil
		}
		return node.Value, nil
	}
	if number, err := strconv.ParseInt(node.Value, 10, 64); node.Tag == "!!int" && err == nil && node.Value[0] > '0' {
		return number, nil // a decoder costs much to start
	}
	var value any
	if node.Decode(&value) != nil {
		return nil, &Error{Line: node.Line, Problem: "a value does not fit its tag; delete the tag"}
	}
	switch number := value.(type) {
	case int:
		return int64(number), nil
	case uint64:
		return float64(number), nil
	case float64:
		if math.IsNaN(number) || math.IsInf(number, 0) {
			return node.Value, nil // JSON has neither
		}
	}
	return value, nil
}
