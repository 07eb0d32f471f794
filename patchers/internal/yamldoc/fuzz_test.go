package yamldoc

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

var fuzzValues = []any{
	"x", "a=true,b=false", "false", "", "line\nline", "it's \"so\"", "# no comment", int64(3), true, nil,
	[]any{}, map[string]any{}, []any{map[string]any{"key": "k", "operator": "Exists"}}, map[string]any{"tolerations": []any{"t"}},
}

// mutate makes one change of the kinds that plans make. It says whether it only added.
func mutate(random *rand.Rand, value any) (changed any, added bool) {
	fresh := fuzzValues[random.IntN(len(fuzzValues))]
	switch v := value.(type) {
	case map[string]any:
		keys := slices.Sorted(maps.Keys(v))
		v = maps.Clone(v)
		switch choice := random.IntN(4); {
		case choice == 0 || len(keys) == 0:
			_, had := v["added"]
			v["added"] = fresh
			return v, !had && len(keys) > 0
		case choice == 1:
			delete(v, keys[random.IntN(len(keys))])
		default:
			key := keys[random.IntN(len(keys))]
			v[key], added = mutate(random, v[key])
		}
		return v, added
	case []any:
		v = slices.Clone(v)
		switch choice := random.IntN(3); {
		case choice == 0 || len(v) == 0:
			return slices.Insert(v, random.IntN(len(v)+1), fresh), false
		case choice == 1:
			i := random.IntN(len(v))
			return slices.Delete(v, i, i+1), false
		}
		i := random.IntN(len(v))
		v[i], added = mutate(random, v[i])
		return v, added
	}
	return fresh, false
}

// isSubsequence says whether all of part's bytes are in whole, in order.
func isSubsequence(part, whole []byte) bool {
	for _, b := range part {
		i := bytes.IndexByte(whole, b)
		if i < 0 {
			return false
		}
		whole = whole[i+1:]
	}
	return true
}

// FuzzEdit holds that an edit either is refused, or parses, has the planned
// value, and leaves the other documents' values alone. Adding a key deletes no byte.
func FuzzEdit(f *testing.F) {
	for _, c := range editCases {
		for seed := range uint64(40) {
			f.Add([]byte(c.before), seed)
			f.Add([]byte(c.after), seed)
		}
	}
	ordinary := map[string]bool{}
	for _, c := range editCases {
		ordinary[c.before], ordinary[c.after] = true, true
	}
	f.Fuzz(func(t *testing.T, data []byte, seed uint64) {
		file, err := Parse(data)
		if err != nil || len(file.Documents) == 0 {
			return
		}
		if same, err := file.Edit(nil); err == nil && !bytes.Equal(same, data) {
			t.Fatalf("no change gave %q", same)
		}
		random := rand.New(rand.NewPCG(seed, 1))
		index := random.IntN(len(file.Documents))
		if _, isMap := file.Documents[index].Value.(map[string]any); !isMap {
			return
		}
		want, added := mutate(random, file.Documents[index].Value)
		edited, err := file.Edit(map[int]any{index: want})
		if err != nil {
			if ordinary[string(data)] {
				t.Fatalf("refused to make %q hold %v", data, want)
			}
			return
		}
		again, err := Parse(edited)
		if err != nil || len(again.Documents) != len(file.Documents) {
			t.Fatalf("%q does not parse as before: %v", edited, err)
		}
		for i, document := range again.Documents {
			if !reflect.DeepEqual(document.Value, file.wanted(map[int]any{index: want}, i)) {
				t.Fatalf("document %d of %q is %v", i, edited, document.Value)
			}
		}
		// Aliases may be written out, and a block scalar may need another header.
		if added && !bytes.ContainsAny(data, "*|>") && !bytes.Contains(data, []byte("<<")) && !isSubsequence(data, edited) {
			t.Fatalf("adding to %q lost bytes: %q", data, edited)
		}
	})
}
