package yamldoc

import (
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/farrier-io/farrier/schemas"
)

// Line is the line of the field at the path, or of its nearest ancestor that exists.
func (d *Document) Line(path schemas.Path) int {
	line, _ := d.find(path)
	return line
}

// BlockLine is the line on which the text of the string at the path starts,
// if its lines are the file's lines. Otherwise it is 0.
func (d *Document) BlockLine(path schemas.Path) int {
	if _, node := d.find(path); node != nil && node.Style&yaml.LiteralStyle != 0 {
		return node.Line + 1
	}
	return 0
}

func (d *Document) find(path schemas.Path) (line int, node *yaml.Node) {
	line, node = d.root.Line, d.root
	for _, step := range path {
		label, value := child(node, step)
		if value == nil {
			return line, nil
		}
		line, node = label.Line, value
	}
	return line, node
}

// child returns a mapping's key and value, or a sequence's item twice.
func child(node *yaml.Node, step string) (label, value *yaml.Node) {
	switch node.Kind {
	case yaml.AliasNode:
		return child(node.Alias, step)
	case yaml.SequenceNode:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(node.Content) {
			return node.Content[i], node.Content[i]
		}
	case yaml.MappingNode:
		var merged []*yaml.Node
		// From the end, since the last of a repeated key counts.
		for i := len(node.Content) - 2; i >= 0; i -= 2 {
			if key := node.Content[i]; isMerge(key) {
				merged = mergeSources(node.Content[i+1])
			} else if key.Value == step {
				return key, node.Content[i+1]
			}
		}
		for _, source := range merged {
			if label, value = child(source, step); value != nil {
				break
			}
		}
	}
	return label, value
}
