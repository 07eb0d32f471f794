package rules

// Some values look right and do nothing.

import (
	"maps"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

func ignoredValues(in Input, planned Planned) []finding.Finding {
	v := planned.Values
	var findings []finding.Finding
	for _, key := range slices.Sorted(maps.Keys(in.Product.Ignored)) {
		if value, _ := values.Key(key).In(v.Typed); !values.IsEmpty(value) {
			findings = append(findings, v.Finding(schemas.CodeValueIgnored, values.Key(key),
				"the %s chart does not read %s", in.Product.Name, key).Do("move it to %s", in.Product.Ignored[key]))
		}
	}
	var unread []string
	for _, value := range in.Product.Values {
		if value.Field != catalog.FieldTolerations && !in.Feeds(value) && !values.IsEmpty(v.Get(value.Key)) {
			findings = append(findings, v.Finding(schemas.CodeValueIgnored, values.Key(value.Key),
				"%s %s does not read %s", in.Product.Name, in.Chart, value.Key).Do("use the profile's nodeSelector"))
		}
		if !in.Read(value) && !values.IsEmpty(v.Get(value.Key)) {
			unread = append(unread, value.Key)
		}
	}
	if len(unread) > 0 {
		f := finding.New(schemas.CodeValueIgnored, in.Release.At(),
			"outside %s, Rancher never reads %s", in.Product.Namespace, finding.Sentence(unread))
		findings = append(findings, f.Do("install the chart there"))
	}
	return findings
}
