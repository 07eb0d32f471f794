package patchers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// The fields of a HelmRelease that findings point to.
var (
	atAnnotations   = schemas.Path{"metadata", "annotations"}
	atPin           = atAnnotations.Child(schemas.PinAnnotation)
	atManaged       = atAnnotations.Child(schemas.ManagedAnnotation)
	atValues        = schemas.Path{"spec", "values"}
	atValuesFrom    = schemas.Path{"spec", "valuesFrom"}
	atPostRenderers = schemas.Path{"spec", "postRenderers"}
)

// find reports something about a field of the release.
func (p *planner) find(at schemas.Path, code schemas.Code, format string, args ...any) {
	finding := code.Finding(format, args...)
	finding.Path = at.String()
	if p.Line != nil {
		finding.Line = p.Line(at)
	}
	p.add(finding)
}

// findInValues reports something about a key, in the layer that sets it.
func (p *planner) findInValues(key schemas.Path, code schemas.Code, format string, args ...any) {
	from := origin{index: -1}
	if owner := p.stack.Owner(p.composed, key); owner != values.Nobody {
		from = p.origins[owner]
	}
	switch {
	case from.files != nil:
		p.find(from.files, code, "in the chart's valuesFiles: "+format, args...)
	case from.index < 0:
		p.find(atValues.Child(key...), code, format, args...)
	case from.parsed == nil:
		p.findInReference(from.index, 1, code, fmt.Sprintf(format, args...))
	default:
		p.findInReference(from.index, from.parsed.Line(key), code, fmt.Sprintf(format, args...))
	}
}

// findInReference reports something about a line of a valuesFrom entry's data.
func (p *planner) findInReference(index, line int, code schemas.Code, message string) {
	name, reference := referenceName(p.release.Spec.ValuesFrom[index]), p.References[index]
	if reference.FirstLine == 0 {
		p.find(atValuesFrom.Index(index), code, "in %s, line %d: %s", name, line, message)
		return
	}
	finding := code.Finding("in %s: %s", name, message)
	finding.Path, finding.File, finding.Line = atValuesFrom.Index(index).String(), reference.File, reference.FirstLine+line-1
	p.add(finding)
}

func (p *planner) add(finding schemas.Finding) {
	// Looking only at the latest keeps a flood of findings linear.
	latest := p.report.Findings[max(len(p.report.Findings)-32, 0):]
	if !slices.Contains(latest, finding) {
		p.report.Findings = append(p.report.Findings, finding)
	}
}

// referenceName is how messages and the record name a valuesFrom entry.
func referenceName(reference schemas.ValuesReference) string {
	return reference.Kind + "/" + reference.Name + "/" + reference.Key()
}

// sentence joins names as in "a, b and c".
func sentence(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
