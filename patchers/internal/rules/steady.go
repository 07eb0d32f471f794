package rules

// Flux reads a changed ConfigMap or Secret before the service can. So the
// supplement repeats each key that the plan rests on, even one that needs no
// change. Until the next plan Flux composes this one whole, which is all that
// guards a release whose revisions the service cannot judge.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/toleration"
	"github.com/farrier-io/farrier/patchers/internal/write"
)

func steady(in Input) Result {
	layers := in.Release.Layers
	referenced := func(l release.Layer) bool { return l.Referenced }
	if in.Release.Mode != release.Served || !slices.ContainsFunc(layers, referenced) {
		return Result{}
	}
	unreadInline := func(l release.Layer) bool { return l.Unread != nil && !l.Referenced }
	var result Result
	for _, value := range in.Target.Values(catalog.FieldTolerations) {
		repeat := write.Repeat{Key: value.Key}
		// The release's own list feeds every other, so its absence counts too.
		if value.Own && !slices.ContainsFunc(layers, unreadInline) {
			repeat.Absent = toleration.Of(value.Default...).Typed()
		}
		result.Edits = append(result.Edits, repeat)
	}
	if in.Product.Features != nil {
		result.Edits = append(result.Edits, write.Repeat{Key: catalog.FeaturesKey}, write.Repeat{Key: catalog.EnvKey})
	}
	return result
}
