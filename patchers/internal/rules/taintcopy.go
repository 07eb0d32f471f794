package rules

// Rancher gives the charts that it installs a toleration for each taint of the
// control-plane nodes, unless a value gives them a list. Farrier's list has all
// that Rancher itself tolerates, so those pods still fit where Rancher does. That
// is no help to a pod which is tied to other nodes.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

func taintCopy(in Input, planned Planned) []finding.Finding {
	var findings []finding.Finding
	var ended []string
	for _, value := range in.Target.Values(catalog.FieldTolerations) {
		if in.Values.Get(value.Key) != nil || planned.Values.Get(value.Key) == nil || !in.Read(value) {
			continue
		}
		fed := in.FedBy(value)
		if i := slices.IndexFunc(fed, func(w catalog.Workload) bool { return w.ClusterField != "" }); i >= 0 {
			f := finding.New(schemas.CodeTaintCopyOff, in.Release.At(),
				"%s masks %s of Rancher's local Cluster", value.Key, fed[i].ClusterField)
			findings = append(findings, f.Do("if you set that field, put its tolerations in the profile"))
		}
		if !slices.ContainsFunc(fed, func(w catalog.Workload) bool { return w.TaintCopy == catalog.CopyOnce }) {
			continue
		}
		if f, feared := relianceOnCopy(in, value, fed); feared {
			f.Consented = in.Earlier.Touches(value.Key) || slices.Contains(in.Site.Remembered, value.Key)
			findings = append(findings, f.As(schemas.SeverityError).
				Do("list the taints that those pods need in %s", value.Key).Fix(in.allow(schemas.CodeTaintCopyOff)))
		} else {
			ended = append(ended, value.Key)
		}
	}
	if len(ended) > 0 {
		f := finding.New(schemas.CodeTaintCopyOff, in.Release.At(),
			"with %s set, Rancher stops copying the control-plane nodes' taints there", finding.Sentence(ended)).
			Do("if those pods run on the control plane, put its taints in the profile")
		f.Answered = slices.ContainsFunc(in.Profile.Spec.Tolerations, isForControlPlane)
		findings = append(findings, f)
	}
	return findings
}

// isForControlPlane goes by the key, which is the same for the role's taint as for its label.
func isForControlPlane(t schemas.Toleration) bool {
	return slices.Contains(scheduling.ControlPlaneLabels, t.Key)
}

// relianceOnCopy finds what in the user's configuration gives cause to fear that pods need the copy.
func relianceOnCopy(in Input, value catalog.Value, fed []catalog.Workload) (finding.Finding, bool) {
	ends := "writing " + value.Key + " ends Rancher's copy of the control-plane nodes' taints, and "
	for _, w := range fed {
		if keys := ties(w, in.Values.Typed); len(keys) > 0 {
			const problem = "%s%s may tie %s to those nodes"
			return in.Values.Finding(schemas.CodeTaintCopyOff, keys[0], problem, ends, keys[0], w.Name), true
		}
	}
	own := values.Key(in.Product.OwnTolerations().Key)
	for _, layer := range in.Values.Hiding(own) {
		if !layer.Ignored && layer.Assigns() && in.Release.Mode != release.OptedIn {
			const problem = "%s%s sets tolerations of Rancher's that cannot be read"
			f := finding.New(schemas.CodeTaintCopyOff, layer.Declared, problem, ends, layer.Name)
			return f.On(layer.Unread.Cause.Basis), true
		}
	}
	if _, untried := placement.PostRendered(in.Target, in.Values.Typed); untried != nil {
		const problem = "%sthis patch may give Rancher tolerations that cannot be carried over"
		return finding.New(schemas.CodeTaintCopyOff, untried.At, problem, ends), true
	}
	return finding.Finding{}, false
}

// ties lists the values that keep a workload to some nodes.
func ties(w catalog.Workload, tree values.Tree) []schemas.Path {
	var candidates []schemas.Path
	if feed, fed := w.Feed(catalog.FieldNodeSelector); fed {
		candidates = append(candidates, values.Key(feed.Key))
	}
	if feed, fed := w.Feed(catalog.FieldAffinity); fed {
		required := values.Key(feed.Key).Child("nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
		candidates = append(candidates, required)
	}
	candidates = slices.DeleteFunc(candidates, func(key schemas.Path) bool {
		value, _ := values.Get(tree, key)
		return values.IsEmpty(value)
	})
	shards, _ := values.Get(tree, values.Key(w.Shards))
	for _, shard := range (schemas.Path{}).List(shards) {
		if selector, _ := (schemas.Path{"nodeSelector"}).In(shard); !values.IsEmpty(selector) {
			return append(candidates, values.Key(w.Shards))
		}
	}
	return candidates
}
