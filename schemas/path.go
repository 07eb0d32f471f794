package schemas

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Path leads to a field of a document. A list index is a step in decimal.
type Path []string

// Child is the path some steps further down.
func (p Path) Child(steps ...string) Path {
	return slices.Concat(p, steps)
}

// Index is the path of a list's item.
func (p Path) Index(i int) Path {
	return p.Child(strconv.Itoa(i))
}

// String spells the path as in spec.values.extraEnv[0].name.
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case isIndex(step):
			text.WriteString("[" + step + "]")
		case strings.ContainsAny(step, ". \r\n"):
			text.WriteString("[" + strconv.Quote(step) + "]")
		case i > 0:
			text.WriteString("." + step)
		default:
			text.WriteString(step)
		}
	}
	return text.String()
}

func isIndex(step string) bool {
	if step == "" || step[0] > '9' { // spares a name the making of an error
		return false
	}
	_, err := strconv.ParseUint(step, 10, 32)
	return err == nil
}

var pathStep = regexp.MustCompile(`^(?:([^.\[\]]+)|\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\])(?:\.([^.\[])|(\[)|$)`)

// ParsePath reads a path as String spells it.
func ParsePath(text string) (Path, error) {
	var path Path
	for rest := text; rest != "" || path == nil; {
		parts := pathStep.FindStringSubmatch(rest)
		if parts == nil {
			const examples = `addons.rancher.values, releases[0].values or data["values.yaml"]`
			return nil, fmt.Errorf("%.200q is no path such as %s", text, examples)
		}
		quoted, _ := strconv.Unquote(parts[3])
		path, rest = append(path, parts[1]+parts[2]+quoted), rest[len(parts[0])-len(parts[4]+parts[5]):]
	}
	return path, nil
}

// In finds the value at the path in a parsed document.
func (p Path) In(document any) (value any, found bool) {
	for _, step := range p {
		switch node := document.(type) {
		case map[string]any:
			if document, found = node[step]; !found {
				return nil, false
			}
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(node) {
				return nil, false
			}
			document = node[i]
		default:
			return nil, false
		}
	}
	return document, true
}

// Text finds the string at the path. It is empty if there is none.
func (p Path) Text(document any) string {
	value, _ := p.In(document)
	text, _ := value.(string)
	return text
}

// List finds the list at the path. It is nil if there is none.
func (p Path) List(document any) []any {
	value, _ := p.In(document)
	items, _ := value.([]any)
	return items
}

// With returns the document with the value at the path, and shares all that is
// unchanged. It makes the maps that are missing on the way.
func (p Path) With(document map[string]any, value any) map[string]any {
	return p.replace(document, value).(map[string]any)
}

func (p Path) replace(node, value any) any {
	if len(p) == 0 {
		return value
	}
	if items, isList := node.([]any); isList {
		if i, err := strconv.Atoi(p[0]); err == nil && i >= 0 && i < len(items) {
			items = slices.Clone(items)
			items[i] = p[1:].replace(items[i], value)
			return items
		}
	}
	fields, _ := node.(map[string]any)
	changed := make(map[string]any, len(fields)+1)
	maps.Copy(changed, fields)
	changed[p[0]] = p[1:].replace(fields[p[0]], value)
	return changed
}

// Without returns the document without the map's key at the path, and shares all that is unchanged.
func (p Path) Without(document map[string]any) map[string]any {
	above, key := p[:len(p)-1], p[len(p)-1]
	value, _ := above.In(document)
	parent, _ := value.(map[string]any)
	if _, set := parent[key]; !set {
		return document
	}
	parent = maps.Clone(parent)
	delete(parent, key)
	return above.With(document, parent)
}
