package release

import (
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// Values are a release's layers in one state, composed. They are read-only, and for one goroutine.
type Values struct {
	Layers []Layer
	// Typed is what Helm would get, with variables as they are typed.
	Typed values.Tree

	home   int
	stack  values.Stack
	filled values.Tree
}

// Compose composes the layers that are not hidden. It fails if an assignment clashes with the others.
func Compose(layers []Layer, home int) (*Values, error) {
	v := &Values{Layers: layers, home: home, stack: stackOf(layers, func(l Layer) values.Layer { return l.Layer })}
	var err error
	v.Typed, err = v.stack.Compose()
	return v, err
}

func stackOf(layers []Layer, content func(Layer) values.Layer) values.Stack {
	stack := make(values.Stack, len(layers))
	for i, layer := range layers {
		if !layer.Hidden() {
			stack[i] = content(layer)
		}
	}
	return stack
}

// Map composes the layers anew, each passed through the function.
func (v *Values) Map(change func(Layer) Layer) *Values {
	layers := make([]Layer, len(v.Layers))
	for i, layer := range v.Layers {
		layers[i] = change(layer)
	}
	mapped, err := Compose(layers, v.home)
	if err != nil {
		return v
	}
	return mapped
}

// Get is a key's value, with variables as they are typed. Edits start from it.
func (v *Values) Get(key string) any {
	value, _ := values.Get(v.Typed, values.Key(key))
	return value
}

// Filled is what Helm gets, with what is not known marked so. Judgements rest on it.
func (v *Values) Filled() values.Tree {
	if v.filled != nil {
		return v.filled
	}
	v.filled = v.Typed
	if slices.ContainsFunc(v.Layers, func(l Layer) bool { return l.Variables.In(l.Tree) }) {
		composed, err := stackOf(v.Layers, func(l Layer) values.Layer { return l.filled(l.Variables) }).Compose()
		if err == nil {
			v.filled = composed
		}
	}
	return v.filled
}

// GetFilled is a key's value as Helm gets it.
func (v *Values) GetFilled(key string) any {
	value, _ := values.Get(v.Filled(), values.Key(key))
	return value
}

// Owner is the index of the layer that decides a key, or values.Nobody.
func (v *Values) Owner(key schemas.Path) int {
	return v.stack.Owner(v.Typed, key)
}

// FromSecret says whether a Secret decides the key, so that no message may quote it.
func (v *Values) FromSecret(key schemas.Path) bool {
	owner := v.Owner(key)
	return owner != values.Nobody && v.Layers[owner].Secret
}

// Hiding lists the hidden layers that could decide a key.
func (v *Values) Hiding(key schemas.Path) []Layer {
	var hiding []Layer
	for i, layer := range v.Layers {
		if !layer.Hidden() {
			continue
		}
		_, sets := layer.Tree[key[0]]
		if (sets || layer.Unread != nil) && values.CouldSet(layer.Reference, key, v.Owner(key) > i) {
			hiding = append(hiding, layer)
		}
	}
	return hiding
}

// Doubt says why a key's value is not known, if it is not: a layer that is not
// read could set it, or a variable that is not known stands for all of it.
func (v *Values) Doubt(key schemas.Path) *finding.Obstacle {
	for _, layer := range v.Hiding(key) {
		if layer.Unread != nil {
			doubt := *layer.Unread
			doubt.Cause.Text = layer.Name + " could set " + key.String() + ", and " + doubt.Cause.Text
			return &doubt
		}
	}
	for depth := 1; depth <= len(key); depth++ {
		value, _ := values.Get(v.Filled(), key[:depth])
		text, _ := value.(string)
		if _, opens := values.Open(text); variables.Unknown(text) && !opens {
			doubt := UnknownVariable(key[:depth].String())
			return &doubt
		}
	}
	return nil
}

// UnknownVariable is the obstacle of something that rests on a variable whose value is not known.
func UnknownVariable(holder string) finding.Obstacle {
	return finding.Because(holder+" rests on a ${...} variable whose value is not among the inputs",
		finding.Do("add the Flux Kustomization and ConfigMap that set it"), finding.Do("write it out"))
}

// Locate finds a key in the layer that sets it.
func (v *Values) Locate(key schemas.Path) finding.Place {
	owner := v.Owner(key)
	if owner == values.Nobody {
		owner = v.home
	}
	return v.Layers[owner].Locate(key)
}

// Finding reports something about a key, in the layer that sets it.
func (v *Values) Finding(code schemas.Code, key schemas.Path, format string, args ...any) finding.Finding {
	f := finding.New(code, v.Locate(key), format, args...)
	// An assignment may reach into any item of a list.
	if i := slices.IndexFunc(key, func(step string) bool { return strings.Trim(step, "0123456789") == "" }); i > 0 {
		key = key[:i]
	}
	for _, layer := range v.Hiding(key) {
		if layer.Unread != nil {
			return f.On(layer.Unread.Cause.Basis)
		}
	}
	return f
}

// WithoutSecrets is what Helm would get, with all that came from a Secret redacted.
func (v *Values) WithoutSecrets() *Values {
	if !slices.ContainsFunc(v.Layers, func(l Layer) bool { return l.Secret }) {
		return v
	}
	return v.Map(func(l Layer) Layer {
		if l.Secret {
			l.Reference.Literal = true
			l.Tree, l.Text, l.Parsed = values.Redact(l.Tree).(values.Tree), values.Redacted, nil
		}
		return l
	})
}
