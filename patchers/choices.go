package patchers

import (
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

// KeepChoices returns a HelmRelease whose patch has been taken back, with what its
// user chose when it was patched: the pin, and the consent in the record.
func KeepChoices(patched, original Object) Object {
	atPin := schemas.Path{"metadata", "annotations", schemas.PinAnnotation}
	atRecord := schemas.Path{"metadata", "annotations", schemas.ManagedAnnotation}
	record, damaged := write.ReadRecord(release.Mark{Text: atRecord.Text(patched), Present: true})
	if len(damaged) > 0 {
		return original
	}
	ownPin := atPin.Text(original)
	kept := write.Record{Version: record.Version, Ignored: record.Ignored, Allowed: record.Allowed, Pin: ownPin}
	// These two annotations are about to fill a placeholder, which the record would then miss.
	above := atPin[:len(atPin)-1]
	if annotations, exists := above.In(original); exists && values.IsEmpty(annotations) {
		kept.Empty = map[string]any{above.String(): annotations}
	}
	if pin := atPin.Text(patched); pin != "" {
		original = atPin.With(original, pin)
	}
	return atRecord.With(original, kept.String())
}
