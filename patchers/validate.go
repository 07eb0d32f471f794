package patchers

// Validation covers the release, the keys that Farrier reads or writes in this
// version, and with the chart at hand all values. Every fault is reported at once.

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// chartFieldsValid reports the faults that would pass for a missing chart or
// version, such as a version of 2.10 without quotes.
func (p *planner) chartFieldsValid() bool {
	for _, fault := range p.faults {
		_, present := fault.Path.In(p.Release)
		if present && strings.HasPrefix(fault.Path.String()+".", "spec.chart.") {
			return p.validateRelease()
		}
	}
	return true
}

// validateRelease is false only when the faults keep the values from being read.
func (p *planner) validateRelease() bool {
	for _, fault := range p.faults {
		p.find(fault.Path, schemas.CodeSchemaInvalid, "%s", fault)
	}
	for _, at := range []schemas.Path{atAnnotations, atValues, atValuesFrom, atPostRenderers} {
		if schemas.HasVariable(text(p.Release, at...)) {
			p.find(at, schemas.CodeValuesFromUnresolved, "Flux fills in all of %s from a variable, so it cannot be patched; write it out, or use cluster mode", at)
			return false
		}
	}
	return !slices.ContainsFunc(p.faults, func(f schemas.Fault) bool {
		return len(f.Path) < 2 || slices.Contains([]string{"chart", "values", "valuesFrom"}, f.Path[1])
	})
}

// invalid says whether validateValues found a fault at or around the key.
func (p *planner) invalid(key string) bool {
	top, _, _ := strings.Cut(key, ".")
	return p.faulty[top]
}

func (p *planner) validateValues() {
	view, faults := p.touchedValues()
	faults = append(faults, schemas.WithoutVariables(schemas.Validate(schemas.ValuesSchema(p.product.Name), view), view)...)
	for _, list := range p.readLists() {
		for i, t := range tolerationsOf(p.get(list.Key)) {
			at := values.Key(list.Key).Index(i)
			explained := slices.ContainsFunc(faults[:min(len(faults), 100)], func(f schemas.Fault) bool {
				return len(f.Path) >= len(at) && slices.Equal(f.Path[:len(at)], at)
			})
			if _, isMap := t.typed.(Object); isMap && !explained {
				faults = append(faults, t.Conflicts(at)...)
			}
		}
	}
	p.faulty = map[string]bool{}
	for _, fault := range faults {
		p.faulty[fault.Path[0]] = true
		p.findInValues(fault.Path, schemas.CodeSchemaInvalid, "%s", fault)
	}
}

// touchedValues is the part of the values that Farrier reads or writes in this
// version, with YAML in a string parsed.
func (p *planner) touchedValues() (view values.Tree, faults []schemas.Fault) {
	view = values.Tree{}
	if p.product.Features != nil {
		view[featuresKey], view[envKey] = p.composed[featuresKey], p.composed[envKey]
	}
	for _, list := range p.readLists() {
		top := values.Key(list.Key)[0]
		view[top] = p.composed[top]
		text, isString := view[top].(string)
		if !isString || list.ConfigKey == "" {
			continue
		}
		parsed, err := yamldoc.ParseValues([]byte(text))
		var syntax *yamldoc.Error
		switch {
		case err == nil:
			view[top] = parsed.Tree
		case errors.As(err, &syntax) && !schemas.HasVariable(text):
			cause := syntax.Error()
			if p.fromSecret(schemas.Path{top}) {
				cause = "correct it"
			}
			faults = append(faults, schemas.Fault{Path: schemas.Path{top}, Problem: "is a string that Rancher cannot read as values: " + cause})
		}
	}
	return view, faults
}

func (p *planner) validateWithChart() {
	if p.Chart == nil {
		return
	}
	faults, err := p.Chart.Validate(p.composed)
	if err != nil {
		p.find(atValues, schemas.CodeSchemaInvalid, "the chart's values.schema.json cannot be used: %v", err)
	}
	for _, fault := range schemas.WithoutVariables(faults, p.composed) {
		// What is required may be in values that cannot be read.
		if _, present := fault.Path.In(p.composed); present || p.unread() == "" {
			p.findInValues(fault.Path, schemas.CodeSchemaInvalid, "by the chart's schema, %s", fault)
		}
	}
}

func (p *planner) warnOfIgnoredValues() {
	for _, key := range slices.Sorted(maps.Keys(p.product.Ignored)) {
		if value, _ := values.Key(key).In(p.composed); !values.IsEmpty(value) {
			p.findInValues(values.Key(key), schemas.CodeValueIgnored, "the %s chart does not read %s; move it to %s", p.product.Name, key, p.product.Ignored[key])
		}
	}
	if p.release.Spec.Upgrade.PreserveValues {
		p.find(schemas.Path{"spec", "upgrade", "preserveValues"}, schemas.CodeValuesPreserved,
			"with preserveValues, a key that Farrier stops writing lives on in the Helm release; switch it off")
	}
}
