package installer

// The kinds of layer that installers have, each with the way to write it back.

import (
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// slot is where a layer is kept. Its write is false if the change cannot be made there.
type slot struct {
	document *Document
	write    func(f *fields, given, planned release.Layer) bool
}

const globalKey = "global"

// add appends a layer, and returns its index.
func (n *Install) add(layer release.Layer) int {
	if layer.Locate == nil {
		layer.Locate = func(schemas.Path) finding.Place { return layer.Declared }
	}
	n.release.Layers = append(n.release.Layers, layer)
	return len(n.release.Layers) - 1
}

// unread adds a layer whose content is not known. With a target path, it sets nothing else.
func (n *Install) unread(name, targetPath string, at finding.Place, why *finding.Obstacle) int {
	layer := release.Layer{Name: name, Declared: at, Unread: why, Locked: why, Variables: noVariables}
	layer.Reference.TargetPath = targetPath
	return n.add(layer)
}

// whole adds a layer that holds all the values of Helm's release, which for a dependency are its parent's.
func (n *Install) whole(layer release.Layer) int {
	all, locate := layer.Tree, layer.Locate
	if len(n.under) > 0 {
		own, _ := n.under.In(all)
		layer.Tree, layer.Parsed = n.asValues(own, locate(n.under)), nil
		layer.Locate = func(key schemas.Path) finding.Place { return locate(n.under.Child(key...)) }
	}
	i := n.withoutTemplates(layer)
	if global, set := all[globalKey]; set && len(n.under) > 0 {
		layer.Name, layer.Tree, layer.Locate = "global of "+layer.Name, values.Tree{globalKey: global}, locate
		n.add(layer)
	}
	return i
}

func (n *Install) asValues(value any, at finding.Place) values.Tree {
	tree, isMap := value.(values.Tree)
	if !isMap && value != nil {
		f := finding.New(schemas.CodeSchemaInvalid, at, "%s must be a map of values", at.Path).Do("write it as one")
		n.release.Unreadable = append(n.release.Unreadable, f)
	}
	return tree
}

// tree adds the map at a path of a document.
func (n *Install) tree(name string, d *Document, at schemas.Path) int {
	if text, _ := d.get(at).(string); n.isTemplate(text) || schemas.HasVariable(text) {
		return n.unread(name, "", d.place(at), templated())
	}
	i := n.whole(release.Layer{
		Layer: values.Layer{Tree: n.asValues(d.get(at), d.place(at))},
		Name:  name, Variables: d.Variables, Declared: d.place(at),
		Locate: func(key schemas.Path) finding.Place { return d.place(at.Child(key...)) },
	})
	own := at.Child(n.under...)
	n.slots[i] = slot{d, func(f *fields, given, planned release.Layer) bool {
		written, _ := d.get(own).(values.Tree)
		tree, fits := Carry(written, given.Tree, planned.Tree)
		f.set(own, tree)
		return fits
	}}
	return i
}

// text adds the YAML in the string at a path of a document.
func (n *Install) text(name string, d *Document, at schemas.Path) int {
	source, isString := d.get(at).(string)
	layer := release.Layer{Name: name, Variables: d.Variables, Declared: d.place(at)}
	layer, faults := Text{Data: []byte(source), File: layer.Declared.File, FirstLine: d.TextLine(at)}.read(layer)
	switch {
	case len(faults) > 0 && n.isTemplate(source), layer.Unread != nil:
		return n.unread(name, "", layer.Declared, templated())
	case !isString && d.get(at) != nil:
		f := finding.New(schemas.CodeSchemaInvalid, layer.Declared, "%s must be a string of YAML", at)
		faults = append(faults, f.Do("start it with |"))
	}
	n.release.Unreadable = append(n.release.Unreadable, faults...)
	inText := layer.Locate
	layer.Locate = func(key schemas.Path) finding.Place {
		if len(key) == 0 || source == "" {
			return d.place(at)
		}
		return inText(key)
	}
	i := n.whole(layer)
	n.slots[i] = slot{d, func(f *fields, given, planned release.Layer) bool {
		own, _ := n.under.In(layer.Tree)
		written, _ := own.(values.Tree)
		tree, fits := Carry(written, given.Tree, planned.Tree)
		inner := &fields{object: layer.Tree, empty: f.empty}
		inner.set(n.under, tree)
		edited, err := values.Retype(source, inner.object)
		if source == "" { // with a final line break, it would need one after it in the file too
			edited = strings.TrimSuffix(edited, "\n")
		}
		f.set(at, withoutEmptyMap(edited))
		return fits && err == nil
	}}
	return i
}

// withoutEmptyMap takes out the {} that stands for values which have lost their last key.
func withoutEmptyMap(text string) string {
	if rest, emptied := strings.CutSuffix("\n"+strings.TrimSuffix(text, "\n"), "\n{}"); emptied {
		return (rest + "\n")[1:]
	}
	return text
}

// file adds a file of values, which an entry names so. It is -1 if the file cannot be read.
func (n *Install) file(files Files, name, path string, entry finding.Place) int {
	d, err := files.Open(path)
	switch {
	case err != nil:
		n.unread(name, "", entry, because("cannot be read: "+err.Error(), finding.Do("correct it")))
	case d == nil:
		n.unread(name, "", entry, because("is not among the inputs", finding.To(finding.SupplyFile)))
	case Encrypted(d.Value):
		n.unread(name, "", entry, because("is encrypted", finding.Do("set the key in stronger values")))
	default:
		i := n.tree(name, d, nil)
		layer := &n.release.Layers[i]
		layer.Declared, layer.Referenced = entry, true
		other := files.OtherReader(d, entry)
		if layer.Inherited = other != ""; layer.Inherited && !n.Removing {
			layer.Locked = because("is also read by "+other, finding.Do("give each release its own"))
		}
		return i
	}
	return -1
}

// assign adds what Helm's --set, or --set-string, makes of a key and the string at a path of a document.
// Installers escape its commas, unless the user has.
func (n *Install) assign(key string, d *Document, at schemas.Path, asString bool) {
	name, place := "the setting of "+key, d.place(at)
	key, ours := n.own(key)
	typed := ""
	if d.get(at) != nil {
		typed = fmt.Sprint(d.get(at))
	}
	if !ours {
		return
	} else if n.isTemplate(typed) {
		n.unread(name, key, place, templated())
		return
	}
	layer := release.Layer{Name: name, Variables: d.Variables, Declared: place}
	text, literal := assigned(typed, asString)
	layer.Reference = schemas.ValuesReference{TargetPath: key, Literal: literal}
	layer, faults := Text{Data: []byte(text)}.read(layer)
	if layer.Locate = nil; len(faults) > 0 {
		f := finding.New(schemas.CodeSchemaInvalid, place, "Helm cannot read %.200s", name).Do("correct it")
		n.release.Unreadable = append(n.release.Unreadable, f)
	}
	respell := strings.NewReplacer()
	if strings.Contains(typed, `\,`) {
		respell = strings.NewReplacer(",", `\,`)
	}
	if !literal || respell.Replace(text) != typed {
		layer.Locked = because("is no plain string", finding.Do("move it to the values"))
	}
	n.slots[n.add(layer)] = slot{d, func(f *fields, _, planned release.Layer) bool {
		f.set(at, respell.Replace(schemas.Path{key}.Text(planned.Tree)))
		return true
	}}
}

// own is an assignment's key among the chart's own values. It is false for another chart's.
func (n *Install) own(key string) (string, bool) {
	if len(n.under) == 0 || strings.HasPrefix(key, globalKey+".") {
		return key, key != ""
	}
	return strings.CutPrefix(key, n.under[0]+".")
}

// assigned is the string that Helm makes of an argument. If it makes something else, it is the
// argument as Helm gets it.
func assigned(typed string, asString bool) (text string, literal bool) {
	if !strings.HasPrefix(typed, "{") || !strings.HasSuffix(typed, "}") {
		typed = strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(typed)
	}
	parse := strvals.Parse
	if asString {
		parse = strvals.ParseString
	}
	parsed, err := parse("v=" + typed)
	if text, isString := parsed["v"].(string); isString && err == nil {
		return text, true
	} else if asString {
		return "'" + typed + "'", false
	}
	return typed, false
}
