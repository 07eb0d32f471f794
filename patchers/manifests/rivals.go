package manifests

// A base often names a ConfigMap that each overlay defines. One patch serves
// them all if it comes out the same with each, and changes none of them.

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
)

// decide plans the release. The rivals are by valuesFrom index, and unread in the input.
func (r *release) decide(in patchers.Input, rivals map[int][]definition) {
	problem, indexes := "", slices.Sorted(maps.Keys(rivals))
	if len(rivals) > 0 && !cluster.OptedIn(in.Release) {
		withFirst := in
		for i, found := range rivals {
			withFirst = withReference(withFirst, i, found[0].Reference)
		}
		for _, i := range indexes {
			problem = cmp.Or(problem, conflict(withFirst, i, rivals[i]))
		}
		if problem == "" {
			in = withFirst
		}
	}
	r.input, r.Plan = in, patchers.Decide(in)
	if problem == "" {
		return
	}
	// The rules take an unread entry for absent, and say so for each key.
	for j, f := range r.Report.Findings {
		if f.Code == schemas.CodeValuesFromUnresolved && slices.ContainsFunc(indexes, func(i int) bool { return f.Path == atValuesFrom.Index(i).String() }) {
			r.Report.Findings[j].Message = problem
		}
	}
	r.Report.Findings = distinct(r.Report.Findings)
}

func withReference(in patchers.Input, i int, reference patchers.Reference) patchers.Input {
	in.References = slices.Clone(in.References)
	in.References[i] = reference
	return in
}

func distinct(findings []schemas.Finding) []schemas.Finding {
	seen := map[schemas.Finding]bool{}
	return slices.DeleteFunc(findings, func(f schemas.Finding) bool {
		repeated := seen[f]
		seen[f] = true
		return repeated
	})
}

// conflict says why no one patch serves all the definitions of an entry, if so.
func conflict(in patchers.Input, index int, rivals []definition) string {
	entry, _ := atValuesFrom.Index(index).In(in.Release)
	subject := text(entry, "kind") + " " + text(entry, "name") + " is defined more than once, and "
	in.Check = nil
	plans := make([]patchers.Plan, len(rivals))
	for i, rival := range rivals {
		plans[i] = patchers.Decide(withReference(in, index, rival.Reference))
	}
	first := plans[0]
	// An error that they all have is not down to there being several.
	alike := !slices.ContainsFunc(plans, func(plan patchers.Plan) bool { return !reflect.DeepEqual(newError(plan, nil), newError(first, nil)) })
	for i, plan := range plans {
		switch rival, fault := rivals[i], newError(plan, nil); {
		case fault != nil && !alike:
			return subject + fmt.Sprintf("with the one in %s, %s", rival.path, fault.Message)
		case plan.References[index] != nil && in.Remove:
			return subject + fmt.Sprintf("the one in %s holds some of the patch; take that out by hand, and run this again", rival.path)
		case plan.References[index] != nil:
			keys := slices.DeleteFunc(slices.Clone(plan.Written), func(key string) bool { return isInline(plan.Release, key) })
			return subject + fmt.Sprintf("the patch must change %s, which the one in %s sets; %s", strings.Join(keys, ", "), rival.path, maskRemedy)
		}
	}
	for i, plan := range plans {
		if !reflect.DeepEqual(plan.Release, first.Release) || !reflect.DeepEqual(plan.References, first.References) {
			return subject + fmt.Sprintf("those in %s and %s need different patches; move their features, extraEnv and tolerations to the release's own values, or use cluster mode",
				rivals[0].path, rivals[i].path)
		}
	}
	return ""
}
