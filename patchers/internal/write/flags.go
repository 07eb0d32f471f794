package write

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

var (
	atFeatures  = schemas.Path{catalog.FeaturesKey}
	envFlagsKey = envKey(flags.Env)
)

// StatedFlags are the places in the values that set CATTLE_FEATURES.
type StatedFlags struct {
	// Value is the features value.
	Value string
	// Entry is the first entry of that name in extraEnv, or nil, and Index its position.
	Entry any
	Index int
}

// ReadFlags finds the flags in a tree of values.
func ReadFlags(tree values.Tree) StatedFlags {
	stated := StatedFlags{Value: atFeatures.Text(tree)}
	entries := schemas.Path{catalog.EnvKey}.List(tree)
	if found := env.Find(entries, flags.Env); len(found) > 0 {
		stated.Entry, stated.Index = entries[found[0]], found[0]
	}
	return stated
}

// Effective is the string that Rancher gets: of two variables, the later.
func (s StatedFlags) Effective() string {
	if s.Entry != nil {
		return env.Value(s.Entry)
	}
	return s.Value
}

// Merged is all the flags in one tidy list. Those in extraEnv come first, and win.
func (s StatedFlags) Merged() flags.List {
	return flags.Parse(env.Value(s.Entry)).Then(flags.Parse(s.Value))
}

// Flag is a feature flag with the value that it is to have.
type Flag struct {
	Name    string
	Enabled bool
}

// Flags sets feature flags. It leaves them in one tidy string: in extraEnv if
// that has an entry for them, and otherwise in the features value.
type Flags []Flag

// Apply implements Edit.
func (e Flags) Apply(d *Draft) {
	stated := ReadFlags(d.Values.Typed)
	given := ReadFlags(d.Given.Typed)
	if stated.Entry != nil {
		planned, set := e.onto(stated.Merged(), env.Value(given.Entry))
		writeEnvFlags(d, stated, planned, set)
		return
	}
	planned, set := e.onto(stated.Merged(), given.Value)
	if planned == stated.Value {
		return
	}
	d.Write(catalog.FeaturesKey, planned)
	d.Record.Set[catalog.FeaturesKey] = set
	if stated.Value != "" && !onlyGained(stated.Value, planned, set) {
		d.Record.Was[catalog.FeaturesKey] = stated.Value
	}
}

func writeEnvFlags(d *Draft, stated StatedFlags, planned string, set []string) {
	before := env.Value(stated.Entry)
	if planned == before && stated.Value == "" {
		return
	}
	if stated.Value != "" {
		d.Erase(catalog.FeaturesKey)
		d.Record.Was[catalog.FeaturesKey] = stated.Value
	}
	owner := d.Values.Owner(schemas.Path{catalog.EnvKey})
	// An inherited entry may change by itself, and the flags that were merged into it would be lost.
	if planned != before || d.Values.Layers[owner].Inherited {
		entries := slices.Clone(schemas.Path{catalog.EnvKey}.List(d.Values.Typed))
		entries[stated.Index] = env.WithValue(stated.Entry, planned)
		d.Write(catalog.EnvKey, entries)
	} else if owner != d.release.Home && d.release.Mode == release.InGit {
		d.Record.In[catalog.EnvKey] = d.Values.Layers[owner].Name
	}
	d.Record.Set[envFlagsKey] = set
	if stated.Value != "" || before == "" || !onlyGained(before, planned, set) {
		d.Record.Was[envFlagsKey] = stated.Entry
	}
}

// onto sets the flags in a list, and names those that it changed.
func (e Flags) onto(list flags.List, given string) (planned string, set []string) {
	set = []string{}
	var appended []string
	for _, flag := range e {
		changed := list.With(flag.Name, flag.Enabled)
		if len(changed) > len(list) {
			appended = append(appended, flag.Name)
		}
		if !slices.Equal(changed, list) {
			list, set = changed, append(set, flag.Name)
		}
	}
	if !slices.ContainsFunc(list, flags.Flag.Variable) { // a variable may hold any flag, so order matters
		list = keepOrder(list, flags.Parse(given), appended, func(f flags.Flag) string { return f.Name })
	}
	return list.String(), set
}

// onlyGained says whether dropping the flags that were set gives the string back.
func onlyGained(stated, planned string, set []string) bool {
	for _, name := range set {
		planned = flags.Revert(planned, name, nil)
	}
	return planned == stated
}

// UndoFlags takes the recorded flags back, but for those that no longer have the
// value which the earlier plan wanted. That is known of the flags in wanted.
func UndoFlags(d *Draft, wanted Flags) {
	layer, value := d.Recorded(catalog.FeaturesKey)
	present, isString := value.(string)
	original, _ := d.Earlier.Was[catalog.FeaturesKey].(string)
	if set, recorded := d.Earlier.Set[catalog.FeaturesKey]; recorded && isString {
		switch reverted := wanted.revert(present, set, flags.Parse(original)); {
		case original != "" && reverted == flags.Parse(original).String():
			d.Put(layer, atFeatures, original)
		case reverted == "":
			d.Vacate(layer, atFeatures)
		default:
			d.Put(layer, atFeatures, reverted)
		}
	}
	if d.Earlier.Touches(envFlagsKey) {
		undoEnvFlags(d, wanted, original)
	}
}

// undoEnvFlags also gives back a features value that was merged into the entry.
func undoEnvFlags(d *Draft, wanted Flags, merged string) {
	layer, value := d.Recorded(catalog.EnvKey)
	entries, _ := value.([]any)
	found := env.Find(entries, flags.Env)
	if len(found) == 0 || env.HasReference(entries[found[0]]) {
		return
	}
	entries = slices.Clone(entries)
	entry := &entries[found[0]]
	was, replaced := d.Earlier.Was[envFlagsKey]
	original := StatedFlags{Value: merged, Entry: was}.Merged()
	reverted := wanted.revert(env.Value(*entry), d.Earlier.Set[envFlagsKey], original)
	*entry = env.WithValue(*entry, reverted)
	if replaced && reverted == original.String() {
		*entry = was
		if home, present := d.Recorded(catalog.FeaturesKey); merged != "" && values.IsEmpty(present) {
			d.Put(home, atFeatures, merged)
		}
	}
	d.Put(layer, schemas.Path{catalog.EnvKey}, entries)
}

func (e Flags) revert(text string, set []string, original flags.List) string {
	for _, name := range set {
		present, _ := flags.Parse(text).Find(name)
		enabled, valid := present.Enabled()
		if valid && !slices.Contains(e, Flag{Name: name, Enabled: !enabled}) {
			text = flags.Revert(text, name, original)
		}
	}
	return text
}

// RepairedBefore says whether the earlier plan replaced these very flags.
func (r Record) RepairedBefore(stated StatedFlags) bool {
	value, _ := r.Was[catalog.FeaturesKey].(string)
	return value == stated.Value && env.Value(r.Was[envFlagsKey]) == env.Value(stated.Entry)
}
