package cluster

// A repair of the feature flags needs consent, since it can switch some on for
// good. Once it has gone out that is done, and holding the release would undo nothing.

import (
	"bytes"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/schemas"
)

// RepairedAnnotation is on a values Secret. It identifies the repaired flags that have gone out.
const RepairedAnnotation = schemas.Group + "/repaired"

// repairOf is empty for a plan that repairs no flags. The report's values are redacted.
func repairOf(plan patchers.Plan) string {
	if !has(plan.Report, schemas.CodeFeaturesRepaired) {
		return ""
	}
	stated := []any{plan.Report.Values[catalog.FeaturesKey]}
	entries := schemas.Path{catalog.EnvKey}.List(plan.Report.Values)
	for _, i := range env.Find(entries, flags.Env) {
		stated = append(stated, entries[i])
	}
	return digest(stated)
}

// repairedBefore also knows a repair by version 0.1.0, which left no mark but the values themselves.
func (in Input) repairedBefore(plan patchers.Plan) bool {
	supplement, err := encodeSupplement(plan.Supplement)
	return repairOf(plan) == in.Repaired || err == nil && bytes.Equal(in.Stored[keyOf(plan.Release)], supplement)
}
