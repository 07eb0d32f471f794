package write

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/schemas"
)

// off is the one value that SwitchOff writes, which is why the record need not store it.
const off = "false"

// SwitchOff sets an environment variable to false.
type SwitchOff struct {
	Name string
}

func envKey(name string) string {
	return catalog.EnvKey + "." + name
}

// Apply implements Edit.
func (e SwitchOff) Apply(d *Draft) {
	entries, _ := d.Values.Get(catalog.EnvKey).([]any)
	found := env.Find(entries, e.Name)
	if len(found) == 0 {
		Items{Key: catalog.EnvKey, Items: []any{env.Entry(e.Name, off)}, ID: env.Name}.Apply(d)
		return
	}
	entries = slices.Clone(entries)
	d.Record.Was[envKey(e.Name)] = entries[found[0]]
	entries[found[0]] = env.WithValue(entries[found[0]], off)
	d.Write(catalog.EnvKey, entries)
}

// UndoSwitchOff takes back each variable that is still off. One that the user has changed since is theirs.
func UndoSwitchOff(d *Draft) {
	layer, value := d.Recorded(catalog.EnvKey)
	entries, _ := value.([]any)
	for i, entry := range entries {
		was, replaced := d.Earlier.Was[envKey(env.Name(entry))]
		if replaced && env.Name(entry) != flags.Env && env.Value(entry) == off {
			d.Put(layer, schemas.Path{catalog.EnvKey}, slices.Concat(entries[:i], []any{was}, entries[i+1:]))
		}
	}
	UndoItems(d, catalog.EnvKey, func(entry any) string {
		if env.Value(entry) != off {
			return ""
		}
		return env.Name(entry)
	})
}
