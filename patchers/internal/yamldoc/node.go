package yamldoc

import (
	"iter"

	"go.yaml.in/yaml/v3"
)

// Node is a value as it stands in a text. An alias is the node of its anchor,
// so two nodes are equal when they are the same place.
type Node struct {
	yaml *yaml.Node
}

func nodeOf(node *yaml.Node) Node {
	if node.Kind == yaml.AliasNode {
		return Node{node.Alias}
	}
	return Node{node}
}

// Text is what a scalar says, whatever its type. It is empty for a map or a list.
func (n Node) Text() string {
	return n.yaml.Value
}

// IsString says whether kustomize and Helm both read the node as a string.
func (n Node) IsString() bool {
	value, _ := (&decoder{helm: true}).scalar(n.yaml)
	_, isString := value.(string)
	return isString && n.yaml.Kind == yaml.ScalarNode
}

// IsPlaceholder says whether the node is null, "", {} or [], with no tag or anchor.
func (n Node) IsPlaceholder() bool {
	bare := n.yaml.Anchor == "" && n.yaml.Style&yaml.TaggedStyle == 0
	return bare && len(n.yaml.Content) == 0 && (n.yaml.Value == "" || n.yaml.ShortTag() == "!!null")
}

// Field is the Text at a path below the node.
func (n Node) Field(path ...string) string {
	node := n.yaml
	for _, step := range path {
		_, node = child(node, step)
		if node == nil {
			return ""
		}
	}
	return nodeOf(node).Text()
}

// Items are those of a list.
func (n Node) Items() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.yaml.Kind != yaml.SequenceNode {
			return
		}
		for _, item := range n.yaml.Content {
			if !yield(nodeOf(item)) {
				return
			}
		}
	}
}

// Entries are all that a map's text holds or merges, the overridden ones too.
func (n Node) Entries() iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) { n.entries(yield) }
}

func (n Node) entries(yield func(string, Node) bool) bool {
	for i := 0; n.yaml.Kind == yaml.MappingNode && i < len(n.yaml.Content); i += 2 {
		key, value := n.yaml.Content[i], n.yaml.Content[i+1]
		if !isMerge(key) {
			if !yield(key.Value, nodeOf(value)) {
				return false
			}
			continue
		}
		for _, source := range mergeSources(value) {
			if !nodeOf(source).entries(yield) {
				return false
			}
		}
	}
	return true
}
