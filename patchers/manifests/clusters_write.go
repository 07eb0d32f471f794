package manifests

// A Cluster is patched where it is written. Each build of it is then made again, and
// must need nothing more. If one does, the Cluster is left as it is.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// kin are the Clusters that builds make of one written object.
type kin []*cluster

func (r *run) writeClusters(all []*cluster) error {
	var families []kin
	index := map[*inputs.Object]int{}
	for _, c := range all {
		if _, seen := index[c.Source()]; !seen {
			index[c.Source()], families = len(families), append(families, nil)
		}
		families[index[c.Source()]] = append(families[index[c.Source()]], c)
	}
	families = slices.DeleteFunc(families, func(k kin) bool { return !k.needsEdit() })
	for {
		edits := r.edits.Clone()
		for _, k := range families {
			k.write(edits)
		}
		proved, err := r.proved(families, edits)
		if err != nil {
			return err
		}
		if len(proved) == len(families) {
			r.edits = edits
			break
		}
		families = proved
	}
	for _, c := range slices.Concat(families...) {
		c.edited = true
	}
	return nil
}

func (k kin) needsEdit() bool {
	refused := func(c *cluster) bool {
		return c.outcome.Refused || c.options.Check == nil && c.outcome.Reporter.Blocks(c.findings)
	}
	return slices.ContainsFunc(k, (*cluster).changes) && !slices.ContainsFunc(k, refused)
}

func (c *cluster) changes() bool {
	return c.outcome.Report.Changed
}

// decide plans the object in place of the Cluster as it was built.
func (c *cluster) decide(object patchers.Object, remove bool) (patchers.Outcome, patchers.Object) {
	again, options := c.installer, c.options
	again.Object, options.Check, options.Remove = object, nil, remove
	return patchers.Run(&again, c.site, options), again.Patched
}

// model is a Cluster that needs the edit.
func (k kin) model() *cluster {
	return k[slices.IndexFunc(k, (*cluster).changes)]
}

// write plans for the model's build, with the fields that a plan changes as they are written.
func (k kin) write(edits *inputs.Edits) {
	model := k.model()
	base := model.Source()
	if base == nil {
		return
	}
	object, fields := model.Value, model.installer.Fields()
	for _, at := range fields {
		if value, exists := at.In(base.Value); exists {
			object = at.With(object, value)
		} else {
			object = at.Without(object)
		}
	}
	if base.Text(atRecord...) != "" {
		_, undone := model.decide(object, true)
		edits.Undo(func(edits *inputs.Edits) { copyFields(edits, base, fields, undone) })
	}
	_, planned := model.decide(object, model.options.Remove)
	copyFields(edits, base, fields, planned)
}

func copyFields(edits *inputs.Edits, base *inputs.Object, fields []schemas.Path, from patchers.Object) {
	if values.IsEmpty(from["spec"]) { // it held only Farrier's fields
		fields = append(slices.Clip(fields), schemas.Path{"spec"})
	}
	for _, at := range fields {
		if value, exists := at.In(from); exists {
			edits.Set(base, at, value)
		} else {
			edits.Delete(base, at)
		}
	}
}

// proved lists the families whose builds come out right, and reports the others.
func (r *run) proved(families []kin, edits *inputs.Edits) ([]kin, error) {
	if !slices.ContainsFunc(families, func(k kin) bool { return k[0].Build != nil }) {
		return families, nil
	}
	changes, err := edits.Apply()
	if err != nil {
		return nil, err
	}
	repo := r.repo.With(changes)
	return slices.DeleteFunc(slices.Clone(families), func(k kin) bool {
		for _, c := range k {
			if cause := c.spoilt(repo); cause != "" {
				model := k.model()
				f := finding.New(schemas.CodeOverlayOverrides, placeIn(model.Object, c.Build.Start()),
					"left as it is: in the build %s, %s", c.BuildName(), cause)
				f = f.Do("keep the pin and the agents' fields in the Cluster's own file")
				f = f.Do("give each build a file of its own")
				model.findings = append(model.findings, f.As(schemas.SeverityError))
				return true
			}
		}
		return false
	}), nil
}

// spoilt says what is amiss with the Cluster in the edited repository, if anything is.
func (c *cluster) spoilt(repo *build.Repository) string {
	if c.Build == nil || c.Build.Failed() {
		return ""
	}
	again := repo.Again(c.Object)
	if again == nil || again.Build.Failed() {
		return "the patch would break it"
	}
	if !c.chosen {
		return "the patch would also change a Cluster that has no pin"
	}
	if outcome, _ := c.decide(again.Value, c.options.Remove); outcome.Report.Changed || outcome.Refused {
		return "an overlay changes what Farrier writes"
	}
	return ""
}
