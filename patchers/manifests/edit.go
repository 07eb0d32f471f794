package manifests

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

func (d *datum) path() string {
	if d.whole != nil {
		return d.whole.Path
	}
	return d.object.file.Path
}

// id is the same for data that are kept in the same place.
func (d *datum) id() string {
	if d.whole != nil {
		return d.whole.Path
	}
	return fmt.Sprint(d.path(), d.object.document, d.object.at, d.key)
}

// refuseSharedEdits holds back a release that would change values which another
// release needs otherwise.
func refuseSharedEdits(releases []*release) {
	type use struct {
		release *release
		index   int
	}
	uses := map[string][]use{}
	for _, r := range releases {
		for i, source := range r.sources {
			if source != nil && r.Report.Chart != "" {
				uses[source.id()] = append(uses[source.id()], use{r, i})
			}
		}
	}
	// Holding one release back can leave another alone in wanting a change.
	for settled := false; !settled; {
		settled = true
		for _, id := range slices.Sorted(maps.Keys(uses)) {
			first := uses[id][0].release.References[uses[id][0].index]
			if !slices.ContainsFunc(uses[id], func(u use) bool { return !bytes.Equal(u.release.References[u.index], first) }) {
				continue
			}
			settled = false
			for _, u := range uses[id] {
				if u.release.References[u.index] != nil {
					u.release.holdBack(u.release.sharedValues(u.index))
				}
			}
		}
	}
}

func (r *release) sharedValues(index int) schemas.Finding {
	finding := r.object.finding(atValuesFrom.Index(index), schemas.CodeValuesFromUnresolved.Finding(
		"the values in %s must change, but another release shares them and needs them otherwise; give each release its own, or use cluster mode",
		r.sources[index].path()))
	finding.File = ""
	return finding
}

// holdBack leaves the release as it was, over an error.
func (r *release) holdBack(finding schemas.Finding) {
	// Running patch would not help.
	r.Report.Findings = slices.DeleteFunc(r.Report.Findings, func(f schemas.Finding) bool { return f.Code == schemas.CodeOutOfDate })
	r.Report.Findings, r.Report.Changed = append(r.Report.Findings, finding), false
	r.Release, r.References = r.object.value, nil
}

// edit carries the plans out on the files' bytes.
func edit(releases []*release) ([]Change, error) {
	wanted := map[*file]map[int]any{}
	want := func(o *object, at schemas.Path, value any) {
		if wanted[o.file] == nil {
			wanted[o.file] = map[int]any{}
		}
		document, started := wanted[o.file][o.document]
		if !started {
			document = o.file.yaml.Documents[o.document].Value
		}
		wanted[o.file][o.document] = replaced(document, o.at.Child(at...), value)
	}
	whole := map[string]Change{}
	for _, r := range releases {
		if !r.Report.Changed {
			continue
		}
		want(r.object, nil, r.Release)
		for i, data := range r.References {
			if source := r.sources[i]; source.whole != nil {
				whole[source.path()] = Change{Path: source.path(), Before: source.whole.Data, After: data}
			} else {
				want(source.object, schemas.Path{"data", source.key}, string(data))
			}
		}
	}
	files := slices.Collect(maps.Keys(wanted))
	changes, failures := make([]Change, len(files)), make([]error, len(files))
	each(len(files), func(i int) {
		after, err := files[i].yaml.Edit(wanted[files[i]])
		if changes[i] = (Change{Path: files[i].Path, Before: files[i].Data, After: after}); err != nil {
			failures[i] = inputError(files[i].Path, err)
		}
	})
	changes = slices.DeleteFunc(slices.AppendSeq(changes, maps.Values(whole)), func(c Change) bool { return bytes.Equal(c.Before, c.After) })
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, errors.Join(failures...)
}

// replaced returns a document with another value at a path that exists.
func replaced(document any, at schemas.Path, value any) any {
	if len(at) == 0 {
		return value
	}
	if items, isList := document.([]any); isList {
		i, _ := strconv.Atoi(at[0])
		items = slices.Clone(items)
		items[i] = replaced(items[i], at[1:], value)
		return items
	}
	fields := maps.Clone(document.(patchers.Object))
	fields[at[0]] = replaced(fields[at[0]], at[1:], value)
	return fields
}
