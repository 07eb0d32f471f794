package build

import (
	"cmp"
	"maps"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/variables"
)

// Variables are those of the Flux Kustomization's postBuild. It may make other builds of the cluster.
func (b *Build) Variables() variables.Set {
	b.substituting.Do(func() { b.variables = b.readVariables(b.definitionOf) })
	return b.variables
}

// readVariables takes substituteFrom in order, and then substitute.
func (b *Build) readVariables(find func(kind, name string) *Object) variables.Set {
	if b.kustomization == nil {
		return variables.Set{}
	}
	set := variables.Set{
		Values: map[string]string{}, Secret: map[string]bool{}, Unsure: map[string]string{},
		Knowledge: variables.Complete,
	}
	for _, entry := range b.spec.List("spec", "postBuild", "substituteFrom") {
		kind, name := inputs.Text(entry, "kind"), inputs.Text(entry, "name")
		found := find(kind, name)
		if found == nil && kind == "Secret" {
			if keys := promisedKeys(find, name); len(keys) > 0 {
				addVariables(set, keys, true)
				set.Knowledge = variables.Partial // the Secret may be older than what fills it
				continue
			}
		}
		if found == nil || found.Kind() == "ConfigMap" && found.Map("sops") != nil && found.Map("data") == nil {
			set.Knowledge = variables.Partial
			maps.Copy(set.Unsure, set.Values)
			clear(set.Values)
			continue
		}
		data := found.Map("data")
		if found.Kind() == "Secret" {
			data = maps.Collect(maps.All(data))
			maps.Copy(data, found.Map("stringData"))
		} else if found.Build != nil {
			// Looking its own variables up could lead back here.
			data, _ = found.Build.readVariables(nothing).For(found.Value).Fill(data).(map[string]any)
		}
		addVariables(set, data, found.Kind() == "Secret")
	}
	addVariables(set, b.spec.Map("spec", "postBuild", "substitute"), false)
	always := b.spec.Text("spec", "postBuild", "substituteStrategy") == "Always"
	if len(set.Values)+len(set.Secret) == 0 && set.Knowledge == variables.Complete && !always {
		return variables.Set{Knowledge: variables.Off}
	}
	return set
}

const (
	sealedKind   = "SealedSecret"
	externalKind = "ExternalSecret"
)

// promisedKeys are those of the Secret that an operator makes from an object of the same name, if that shows them all.
func promisedKeys(find func(kind, name string) *Object, name string) map[string]any {
	keys := map[string]any{}
	if sealed := find(sealedKind, name); sealed != nil {
		maps.Copy(keys, sealed.Map("spec", "encryptedData"))
		maps.Copy(keys, sealed.Map("spec", "template", "data"))
		return keys
	}
	external := find(externalKind, name)
	if external == nil || cmp.Or(external.Text("spec", "target", "name"), name) != name {
		return nil
	}
	target := inputs.Manifest{Value: external.Map("spec", "target")}
	maps.Copy(keys, target.Map("template", "data"))
	switch {
	case target.List("template", "templateFrom") != nil, target.Text("creationPolicy") == "Merge":
		return nil
	case len(keys) > 0 && target.Text("template", "mergePolicy") != "Merge":
		return keys
	case external.List("spec", "dataFrom") != nil:
		return nil
	}
	for _, datum := range external.List("spec", "data") {
		keys[inputs.Text(datum, "secretKey")] = nil
	}
	return keys
}

func nothing(_, _ string) *Object { return nil }

func addVariables(set variables.Set, data map[string]any, secret bool) {
	for name, value := range data {
		delete(set.Unsure, name)
		text, isText := value.(string)
		if secret || !isText || strings.HasPrefix(text, "ENC[") {
			set.Secret[name] = true
			delete(set.Values, name)
		} else {
			set.Values[name] = strings.ReplaceAll(text, "\n", "")
		}
	}
}

// definitionOf finds a ConfigMap or Secret beside the Flux Kustomization, unless there are rivals.
func (b *Build) definitionOf(kind, name string) *Object {
	asker := asker{builds: []*Build{b.Parent, b}, home: b.home, kind: fluxKind, name: b.spec.Name()}
	found := b.repository.lookUp(asker, kind, name, func(o *Object) bool {
		return o.Name() == name && sameNamespace(o.Namespace(), b.spec.Namespace())
	})
	return found.Sole()
}
