package rules

// Validation covers the keys that Farrier reads or writes in this version, with
// variables filled in, and with the chart all values. Every fault is reported at once.

import (
	"errors"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/toleration"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// Validate checks the user's values, and names the top-level keys that fail.
func Validate(t *resolve.Target, v *release.Values) (invalid map[string]bool, findings []finding.Finding) {
	view, faults := touchedValues(t, v)
	faults = append(faults, known(schemas.Validate(t.Product.Schema(), view), view)...)
	explained := map[string]bool{}
	for _, fault := range faults {
		explained[fault.Path.String()] = true
		explained[fault.Path[:len(fault.Path)-1].String()] = true
	}
	for _, value := range t.Values(catalog.FieldTolerations) {
		key := values.Key(value.Key)
		for i, item := range toleration.ReadList(key.List(view)) {
			if item.Known() && !explained[key.Index(i).String()] {
				faults = append(faults, item.Conflicts(key.Index(i))...)
			}
		}
	}
	invalid = map[string]bool{}
	for _, fault := range faults {
		invalid[fault.Path[0]] = true
		f := v.Finding(schemas.CodeSchemaInvalid, fault.Path, "%s%s", fault, afterSubstitution(v, fault.Path))
		findings = append(findings, f)
	}
	return invalid, findings
}

func afterSubstitution(v *release.Values, key schemas.Path) string {
	typed, _ := values.Get(v.Typed, key[:min(len(key), 2)])
	if text, _ := key.In(v.Typed); schemas.HasVariable(schemas.Path{}.Text(text) + schemas.Path{}.Text(typed)) {
		return " (once Flux has filled in its variable, and dropped the quotes around it)"
	}
	return ""
}

// known drops the faults of values that rest on an unknown variable.
func known(faults []schemas.Fault, tree values.Tree) []schemas.Fault {
	return slices.DeleteFunc(faults, func(f schemas.Fault) bool { return variables.Unknown(f.Path.Text(tree)) })
}

// touchedValues is the part of the values that Farrier reads or writes in this
// version, with YAML in a string parsed.
func touchedValues(t *resolve.Target, v *release.Values) (view values.Tree, faults []schemas.Fault) {
	filled := v.Filled()
	view = values.Tree{}
	if t.Product.Features != nil {
		view[catalog.FeaturesKey], view[catalog.EnvKey] = filled[catalog.FeaturesKey], filled[catalog.EnvKey]
	}
	for _, field := range placement.Fields {
		for _, value := range t.Values(field.Name()) {
			top := values.Key(value.Key)[0]
			if _, seen := view[top]; seen {
				continue
			}
			view[top] = filled[top]
			text, isString := filled[top].(string)
			if !isString || value.ConfigKey == "" {
				continue
			}
			parsed, err := yamldoc.ParseValues([]byte(text))
			if err == nil {
				view[top] = parsed.Tree
			} else if !variables.Unknown(text) {
				faults = append(faults, unreadableText(v, schemas.Path{top}, err))
			}
		}
	}
	return view, faults
}

func unreadableText(v *release.Values, key schemas.Path, err error) schemas.Fault {
	cause := "correct it"
	var syntax *yamldoc.Error
	if errors.As(err, &syntax) && !v.FromSecret(key) {
		cause = syntax.Error()
	}
	return schemas.Fault{Path: key, Problem: "is a string that Rancher cannot read as values: " + cause}
}

// chartSchema checks the planned values against the chart's own schema.
func chartSchema(in Input, planned Planned) []finding.Finding {
	if in.Archive == nil {
		return nil
	}
	tree := planned.Values.Filled()
	faults, err := in.Archive.Validate(tree)
	if err != nil {
		const unusable = "the chart's values.schema.json cannot be used: %v"
		return []finding.Finding{finding.New(schemas.CodeSchemaInvalid, in.Release.At(), unusable, err)}
	}
	// What is required may be in values that cannot be read.
	whole := !slices.ContainsFunc(planned.Values.Layers, release.Layer.Hidden)
	const problem = "by the chart's schema, %s"
	var findings []finding.Finding
	for _, fault := range known(faults, tree) {
		_, present := fault.Path.In(tree)
		switch {
		case len(fault.Path) == 0:
			findings = append(findings, finding.New(schemas.CodeSchemaInvalid, in.Release.At(), problem, fault))
		case present || whole:
			findings = append(findings, planned.Values.Finding(schemas.CodeSchemaInvalid, fault.Path, problem, fault))
		}
	}
	return findings
}
