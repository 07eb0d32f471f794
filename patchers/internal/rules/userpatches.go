package rules

// The user's post-render patches run on what the values render. One that sets a
// variable which Farrier now sets too gives it twice, and fails the upgrade. One
// that replaces a whole field undoes the plan, which does no harm but is worth a warning.

import (
	"reflect"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/schemas"
)

func userPatches(in Input, planned Planned) []finding.Finding {
	patches := in.Release.UserPatches()
	if len(patches) == 0 {
		return nil
	}
	objects := slices.DeleteFunc(render.Predict(in.Target, planned.Values.Typed), render.IsConfig)
	var findings []finding.Finding
	for _, patch := range patches {
		changes, _ := render.Changes(patch.Patch)
		if in.Product.Env != nil {
			findings = append(findings, setsOurEnv(in, planned, patch, changes)...)
		}
		for _, wish := range planned.Wishes {
			if replacesField(changes, objects, wish.Field()) && !in.Release.Routes.PatchLast {
				f := finding.New(schemas.CodePatchOverrides, patch.At,
					"this patch runs after Farrier's and replaces the whole of %s", wish.Field())
				findings = append(findings, f.Do("move what it sets to the profile, and delete it"))
			}
		}
	}
	return findings
}

func replacesField(changes []render.Change, objects []release.Object, field catalog.Field) bool {
	return slices.ContainsFunc(changes, func(c render.Change) bool {
		return slices.ContainsFunc(objects, func(object release.Object) bool {
			at := render.PodSpecPath(render.Kind(object)).Child(string(field))
			value, _ := at.In(c.Body)
			_, mergesMap := value.(release.Object)
			return c.MaySelect(object) && c.Replaces(at) && !mergesMap
		})
	})
}

func setsOurEnv(in Input, planned Planned, patch release.Patch, changes []render.Change) []finding.Finding {
	server := render.PredictMain(in.Target, planned.Values.Typed)
	if !slices.ContainsFunc(changes, func(c render.Change) bool { return c.MaySelect(server) }) {
		return nil
	}
	before := env.Values(render.PredictEnv(in.Product, in.Values.Typed))
	after := env.Values(render.PredictEnv(in.Product, planned.Values.Typed))
	var findings []finding.Finding
	for _, name := range in.Product.OwnEnv() {
		if !strings.Contains(patch.Patch.Patch, name) {
			continue
		}
		const problem = "this patch sets %s, and so replaces what the values set or, worse, sets it twice"
		f := finding.New(schemas.CodePatchOverrides, patch.At, problem, name).Do("move it to %s", catalog.EnvKey)
		if before[name] != after[name] {
			f = f.As(schemas.SeverityError)
		}
		findings = append(findings, f)
	}
	replacesEnv := func(c render.Change) bool { return c.Op != "" && c.Replaces(render.AtContainer.Child("env")) }
	replacesAll := slices.ContainsFunc(changes, replacesEnv)
	if len(findings) == 0 && replacesAll && !reflect.DeepEqual(before, after) {
		f := finding.New(schemas.CodePatchOverrides, patch.At,
			"this patch replaces Rancher's whole environment, and with it what Farrier sets")
		findings = append(findings, f.Do("move its variables to %s", catalog.EnvKey))
	}
	return findings
}
