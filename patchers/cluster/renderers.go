package cluster

// Flux takes new post-renderers for applied even if Helm fails to record the revision,
// as when the revision webhook is away. Unless the chart or the values have changed too,
// it then calls the release ready without them. So the controller sees such a change through.

import (
	"encoding/json"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// RenderersAnnotation is on a values Secret, and holds its Renderers.
const RenderersAnnotation = schemas.Group + "/renderers"

// Renderers is the last approved change to a release's post-renderers, in digests.
type Renderers struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Revision is the one that Helm had then, so the next has the change.
	Revision int64 `json:"revision"`
}

// RenderersIn reads RenderersAnnotation.
func RenderersIn(annotations map[string]string) (r Renderers) {
	_ = json.Unmarshal([]byte(annotations[RenderersAnnotation]), &r)
	return r
}

func (r Renderers) String() string {
	return encode(r)
}

// Approving gives the record once the release may go out.
func (r Renderers) Approving(live patchers.Object) Renderers {
	now := digest(append([]any{}, schemas.Path{"spec", "postRenderers"}.List(live)...))
	switch {
	case r.To == "":
		return Renderers{From: now, To: now}
	case r.To == now:
		return r
	case r.Pending(live):
		return Renderers{From: r.From, To: now, Revision: r.Revision}
	}
	return Renderers{From: r.To, To: now, Revision: lastRevision(live)}
}

// Pending says whether Helm has yet to record a revision with the change.
func (r Renderers) Pending(live patchers.Object) bool {
	return r.From != r.To && r.Revision > 0 && r.Revision == lastRevision(live)
}

// Dropped says whether Flux is done with the release all the same.
func (r Renderers) Dropped(live patchers.Object) bool {
	return r.Pending(live) && settled(live)
}
