package write_test

import (
	"strconv"
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

type (
	given = fixture.Release
	from  = []fixture.From
)

const configMap, secret = "{kind: ConfigMap, name: c}", "{kind: Secret, name: s}"

var (
	legacyOff = write.Flags{{Name: "legacy"}}
	switchOff = write.SwitchOff{Name: "S"}
)

func TestWhereAKeyIsWritten(t *testing.T) {
	const mine, both = "extraEnv: [{name: A, value: a}]", `extraEnv: [{name: A, value: a}, {name: S, value: "false"}]`
	const ours, filled = `extraEnv: [{name: S, value: "false"}]`, `{kind: Secret, name: s, targetPath: "extraEnv[0].value"}`
	const optedIn = `labels: {farrier.io/enabled: "true"}`
	ignore, unresolved := resolve.Options{IgnoreValuesFrom: true}, "error values-from-unresolved: "
	for name, c := range map[string]struct {
		given given
		// The trees that the layers have afterwards, if there is no error.
		first, supplement, inline string
		found                     []string
	}{
		"inline, if nothing sets it":              {given: given{From: from{{Entry: configMap, Data: "a: b"}}}, first: "a: b", inline: ours},
		"in the ConfigMap that does":              {given: given{From: from{{Entry: configMap, Data: mine}}}, first: both},
		"inline, over that":                       {given: given{From: from{{Entry: configMap, Data: "extraEnv: []"}}, Values: mine}, first: "extraEnv: []", inline: both},
		"inline, over an unread one":              {given: given{From: from{{Entry: secret}}, Values: mine}, inline: both},
		"beside a Secret's item":                  {given: given{From: from{{Entry: filled, Data: "hunter2"}}, Values: mine}, first: "extraEnv: [{value: hunter2}]", inline: both},
		"which may be unread":                     {given: given{From: from{{Entry: filled}}, Values: mine}, inline: both},
		"in the supplement":                       {given: given{From: from{{Entry: secret, Data: mine}}, Service: true}, first: mine, supplement: both},
		"over an entry, if told to":               {given: given{From: from{{Entry: secret}}, Options: ignore}, inline: ours},
		"or if the record says so":                {given: given{From: from{{Entry: secret}}, Record: `{"v":1,"ignored":["Secret/s/values.yaml"]}`}, inline: ours},
		"which masks a Secret":                    {given: given{From: from{{Entry: secret, Data: mine}}, Options: ignore}, found: []string{"warning value-ignored"}},
		"the service will read it":                {given: given{From: from{{Entry: secret}}, Metadata: optedIn}, found: []string{"info values-from-unread"}},
		"not in a Secret":                         {given: given{From: from{{Entry: secret, Data: mine}}}, found: []string{unresolved + "writes to no Secret"}},
		"not over an unread entry":                {given: given{From: from{{Entry: configMap}}}, found: []string{unresolved + "could set that"}},
		"not in a shared ConfigMap":               {given: given{From: from{{Entry: configMap, Data: mine, Locked: true}}}, found: []string{unresolved + "is shared"}},
		"not in an assignment":                    {given: given{From: from{{Entry: `{kind: ConfigMap, name: c, targetPath: "extraEnv[0].name"}`, Data: "A"}}}, found: []string{unresolved + "assigns to it"}},
		"not inside a variable":                   {given: given{Values: `extraEnv: "${ENV}"`}, found: []string{unresolved + "comes from a variable"}},
		"not beside a Secret's item with no name": {given: given{From: from{{Entry: filled}}, Values: "extraEnv: []"}, found: []string{unresolved}},
		"not where a served release hides one":    {given: given{From: from{{Entry: secret}}, Options: ignore, Service: true}, found: []string{unresolved}},
		"not over the flags' Secret":              {given: given{From: from{{Entry: filled}}, Values: "extraEnv: [{name: CATTLE_FEATURES}]"}, found: []string{unresolved}},
		"not over the chart's files": {
			given: given{Spec: "chart: {spec: {chart: rancher, version: 2.13.3, valuesFiles: [prod.yaml]}}"}, found: []string{unresolved + "valuesFiles"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			target, draft := c.given.Resolve(t)
			switchOff.Apply(draft)
			draft.Finish()
			if fixture.Found(t, draft.Findings, c.found...); c.found == nil {
				layers := draft.Values.Layers
				fixture.Equal(t, layers[0].Tree, c.first)
				fixture.Equal(t, layers[target.Release.Supplement].Tree, c.supplement)
				fixture.Equal(t, layers[target.Release.Home].Tree, c.inline)
			}
		})
	}
}

func undo(d *write.Draft) {
	write.UndoFlags(d, legacyOff)
	write.UndoSwitchOff(d)
	write.UndoItems(d, "fleet.list", env.Name)
	write.UndoText(d, schemas.Path{"fleet", "class"})
}

func TestEachEditHasItsInverse(t *testing.T) {
	items := write.Items{Key: "fleet.list", Items: []any{env.Entry("ours", "")}, ID: env.Name}
	for _, original := range []string{
		"",
		`{features: "", extraEnv: [], fleet: {}}`,
		"{features: null, extraEnv: {}, fleet: {list: null}}",
		`{features: "legacy=1,fleet=true", extraEnv: [{name: S, value: "true"}], fleet: {list: [{name: mine}], a: b}}`,
		`{features: "legacy=true, fleet=true,", fleet: "a: b\n"}`,
		"{features: fleet=true, extraEnv: [{name: CATTLE_FEATURES, value: 'legacy=t, auth=t'}]}",
		"extraEnv: [{name: CATTLE_FEATURES}]",
		`features: "legacy=${V}"`,
	} {
		target, draft := given{Values: original}.Resolve(t)
		for _, edit := range []write.Edit{legacyOff, switchOff, items} {
			edit.Apply(draft)
		}
		patched := *target.Release
		patched.Layers = draft.Values.Layers
		record, _ := write.ReadRecord(release.Mark{Text: draft.Record.String(), Present: true})
		back := write.NewDraft(&patched, record, false)
		undo(back)
		fixture.Equal(t, back.Values.Typed, original)
	}
}

func TestUndoKeepsWhatTheUserHasChangedSince(t *testing.T) {
	const added = `{"v":1,"set":{"features":["legacy"],"extraEnv":["S"],"fleet.list":["ours"]}}`
	const replaced = `{"v":1,"set":{"features":["legacy"]},"was":{"features":"legacy=true","extraEnv.S":{"name":"S","value":"true"}}}`
	const merged = `{"v":1,"set":{"extraEnv.CATTLE_FEATURES":[]},"was":{"features":"fleet=true","extraEnv.CATTLE_FEATURES":{"name":"CATTLE_FEATURES","value":"a=true"}}}`
	entry := func(flags string) string { return "extraEnv: [{name: CATTLE_FEATURES, value: '" + flags + "'}]" }
	for name, c := range map[string]struct{ record, values, want string }{
		"a flag flipped":                    {added, "features: legacy=true", "features: legacy=true"},
		"a flag made a variable":            {added, `features: "legacy=${V}"`, `features: "legacy=${V}"`},
		"a flag added":                      {added, "features: legacy=false,fleet=true", "features: fleet=true"},
		"with a space":                      {added, "features: 'legacy=false, fleet=true'", "features: ' fleet=true'"},
		"beside a flipped one":              {replaced, "features: legacy=false,fleet=true", "features: legacy=true,fleet=true"},
		"a variable flipped":                {added, `extraEnv: [{name: S, value: "true"}]`, `extraEnv: [{name: S, value: "true"}]`},
		"a replaced one changed":            {replaced, `extraEnv: [{name: S, value: x}]`, `extraEnv: [{name: S, value: x}]`},
		"an item added":                     {added, "fleet: {list: [{name: ours}, {name: mine}]}", "fleet: {list: [{name: mine}]}"},
		"an item copied":                    {added, "fleet: {list: [{name: ours}, {name: ours}]}", "fleet: {list: [{name: ours}]}"},
		"the flags' entry deleted":          {`{"v":1,"set":{"extraEnv.CATTLE_FEATURES":["legacy"]}}`, "extraEnv: [{name: A}]", "extraEnv: [{name: A}]"},
		"a class changed":                   {`{"v":2,"set":{"fleet.class":["ours"]}}`, "fleet: {class: mine}", "fleet: {class: mine}"},
		"the flags' entry made a reference": {merged, "extraEnv: [{name: CATTLE_FEATURES, valueFrom: {a: b}}]", "extraEnv: [{name: CATTLE_FEATURES, valueFrom: {a: b}}]"},
		"a flag added after a merge":        {merged, entry("a=true,fleet=true,b=true"), entry("a=true,fleet=true,b=true")},
		"a list that was never written":     {`{"v":1}`, "fleet: {list: []}", "fleet: {list: []}"},
		"a list made a variable":            {added, `fleet: {list: "${L}"}`, `fleet: {list: "${L}"}`},
		"a class as it was left":            {`{"v":2,"set":{"fleet.class":["ours"]}}`, "fleet: {class: ours}", ""},
		"features given after a merge":      {merged, "{features: auth=true, " + entry("a=true,fleet=true") + "}", "{features: auth=true, " + entry("a=true") + "}"},
		"an emptied list":                   {`{"v":1,"set":{"fleet.list":[]}}`, "fleet: {list: []}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			_, draft := given{Values: c.values, Record: c.record}.Resolve(t)
			undo(draft)
			fixture.Equal(t, draft.Values.Typed, c.want)
		})
	}
}

func TestUndoNeedsTheLayerThatWasWritten(t *testing.T) {
	const record = `{"v":1,"set":{"features":["legacy"]},"in":{"features":"ConfigMap/c/values.yaml"}}`
	_, draft := given{Record: record, From: from{{Entry: configMap}}}.Resolve(t)
	if draft.CanUndo() {
		t.Error("an unread layer can be undone")
	}
	_, draft = given{Record: record, From: from{{Entry: configMap, Data: "features: fleet=true,legacy=false # why\n"}}}.Resolve(t)
	if undo(draft); string(draft.Finish()[0]) != "features: fleet=true # why\n" {
		t.Errorf("got %q", draft.Finish()[0])
	}
}

func TestUndoFollowsAListThatTheUserHasMoved(t *testing.T) {
	moved := from{{Entry: configMap, Data: "fleet: {list: [{name: mine}, {name: ours}]}"}}
	_, draft := given{Record: `{"v":1,"set":{"fleet.list":["ours"]}}`, From: moved}.Resolve(t)
	undo(draft)
	fixture.Equal(t, draft.Values.Layers[0].Tree, "fleet: {list: [{name: mine}]}")
}

func TestReadRecord(t *testing.T) {
	for text, says := range map[string]string{`{"v":99}`: "newer Farrier", "{": "damaged", "{}": "damaged", `{"v":1,"set":1}`: "damaged"} {
		_, findings := write.ReadRecord(release.Mark{Text: text, Present: true})
		fixture.Found(t, findings, "error schema-invalid: "+says)
	}
}

func TestAKeyInsideTextThatIsNoMap(t *testing.T) {
	_, draft := given{Values: "fleet: 'a: b: c'"}.Resolve(t)
	draft.Write("fleet.tolerations", []any{})
	fixture.Found(t, draft.Findings, "error edit-failed: fleet cannot be written")
	fixture.Equal(t, draft.Values.Typed, "fleet: 'a: b: c'")
}

func TestARefusedKeyIsNotWritten(t *testing.T) {
	for _, r := range []given{{From: from{{Entry: configMap}}}, {Values: `extraEnv: "${ENV}"`}} {
		_, draft := r.Resolve(t)
		switchOff.Apply(draft)
		fixture.Equal(t, draft.Values.Typed, r.Values)
	}
}

func TestTheRecordHoldsOnlyWhatUndoNeeds(t *testing.T) {
	const inEnv = `"extraEnv.CATTLE_FEATURES"`
	for name, c := range map[string]struct {
		given given
		want  string
	}{
		"a flag is gained":    {given{Values: "features: fleet=true"}, `{"v":1,"set":{"features":["legacy"]}}`},
		"one is flipped":      {given{Values: "features: legacy=true"}, `{"v":1,"set":{"features":["legacy"]},"was":{"features":"legacy=true"}}`},
		"a placeholder":       {given{Values: "features: null"}, `{"v":1,"set":{"features":["legacy"]},"was":{"features":null}}`},
		"gained in the entry": {given{Values: "{features: '', extraEnv: [{name: CATTLE_FEATURES, value: fleet=true}]}"}, `{"v":1,"set":{` + inEnv + `:["legacy"]}}`},
		"an entry that is patched over": {
			given{From: from{{Entry: secret}}, Options: resolve.Options{IgnoreValuesFrom: true}},
			`{"v":1,"set":{"features":["legacy"]},"ignored":["Secret/s/values.yaml"]}`,
		},
		"merged into an entry that stays as it is": {
			given{Values: "features: legacy=false", From: from{{Entry: configMap, Data: "extraEnv: [{name: CATTLE_FEATURES, value: legacy=false}]"}}},
			`{"v":1,"set":{` + inEnv + `:[]},"was":{` + inEnv + `:{"name":"CATTLE_FEATURES","value":"legacy=false"},"features":"legacy=false"},` +
				`"in":{"extraEnv":"ConfigMap/c/values.yaml"}}`,
		},
	} {
		_, draft := c.given.Resolve(t)
		if legacyOff.Apply(draft); draft.Record.String() != c.want {
			t.Errorf("%s: got %s", name, draft.Record.String())
		}
	}
}

func TestAnEditLeavesTheGivenValuesAlone(t *testing.T) {
	const values = `extraEnv: [{name: S, value: "true"}]`
	_, draft := given{Values: values}.Resolve(t)
	switchOff.Apply(draft)
	fixture.Equal(t, draft.Given.Typed, values)
}

func TestKeysUnderOnePlaceholderGoToOneLayer(t *testing.T) {
	_, draft := given{From: from{{Entry: configMap, Data: "fleet: null"}}}.Resolve(t)
	draft.Write("fleet.a", "b")
	draft.Write("fleet.c", "d")
	fixture.Equal(t, draft.Values.Layers[0].Tree, "fleet: {a: b, c: d}")
}

func TestAKeyInAStringKeepsItsPlace(t *testing.T) {
	const text = "class: ours # why\ndebug: \"${DEBUG}\"\n"
	target, draft := given{Values: "fleet: " + strconv.Quote(text), Record: `{"v":2,"set":{"fleet.class":["ours"]}}`}.Resolve(t)
	undo(draft)
	draft.Write("fleet.class", "ours")
	draft.Finish()
	if got := draft.Values.Layers[target.Release.Home].Tree["fleet"]; got != text || len(draft.Findings) > 0 {
		t.Errorf("got %q, %v", got, draft.Findings)
	}
}

func TestOnlyWhatCameFromASecretIsHiddenInTheSupplement(t *testing.T) {
	entries := from{{Entry: configMap, Data: "extraEnv: [{name: A}]"}, {Entry: secret, Data: "features: fleet=true"}}
	_, draft := given{From: entries, Service: true}.Resolve(t)
	switchOff.Apply(draft)
	legacyOff.Apply(draft)
	draft.Write("fleet.a", "b")
	want := `{extraEnv: [{name: A}, {name: S, value: "false"}], features: "` + values.Redacted + `", fleet: {a: b}}`
	fixture.Equal(t, draft.WithoutSecrets(draft.Values).Typed, want)
}

func TestAnAssignmentThatClashes(t *testing.T) {
	_, draft := given{Values: "fleet: a", From: from{{Entry: "{kind: ConfigMap, name: c, targetPath: fleet.b}", Data: "c"}}}.Resolve(t)
	fixture.Found(t, draft.Findings, "error schema-invalid: clashes")
}

func TestAnInheritedKeyIsCopiedAndTakenBack(t *testing.T) {
	items := write.Items{Key: "fleet.list", Items: []any{env.Entry("ours", "")}, ID: env.Name}
	for inherited, copied := range map[string]string{
		"fleet: {a: b, list: [{name: mine}]}":   `fleet: {list: [{name: mine}, {name: ours, value: ""}]}`,
		"fleet: '{a: b, list: [{name: mine}]}'": `fleet: '{a: b, list: [{name: mine}, {name: ours, value: ""}]}'`,
	} {
		target, _ := given{Values: "fleet: {}", From: from{{Entry: configMap, Data: inherited}}}.Resolve(t)
		r := target.Release
		r.Layers[0].Inherited, r.Layers[r.Home].Tree = true, nil
		draft := write.NewDraft(r, write.Record{}, false)
		items.Apply(draft)
		fixture.Equal(t, draft.Values.Layers[0].Tree, inherited)
		fixture.Equal(t, draft.Values.Layers[r.Home].Tree, copied)

		r.Layers = draft.Values.Layers
		back := write.NewDraft(r, draft.Record, false)
		undo(back)
		write.UndoCopies(back)
		fixture.Equal(t, back.Values.Layers[r.Home].Tree, "")
	}
}

func TestOneCauseIsOneFinding(t *testing.T) {
	_, draft := given{From: from{{Entry: configMap}}}.Resolve(t)
	legacyOff.Apply(draft)
	switchOff.Apply(draft)
	fixture.Found(t, draft.Findings, "error values-from-unresolved: features and extraEnv must be written, but ConfigMap/c")
}

func TestUndoWritesToNoSecretAndNoAssignment(t *testing.T) {
	const record = `{"v":1,"set":{"features":["legacy"]}}`
	for _, entry := range (from{
		{Entry: secret, Data: "features: legacy=false"}, {Entry: "{kind: ConfigMap, name: c, targetPath: features}", Data: "legacy=false"},
	}) {
		_, draft := given{Record: record, From: from{entry}}.Resolve(t)
		undo(draft)
		fixture.Equal(t, draft.Values.Typed, "features: legacy=false")
	}
}

func TestFlagsKeepTheirOrderWhereTheUserHasAddedOne(t *testing.T) {
	const record = `{"v":1,"set":{"features":["auth","legacy"]}}`
	for before, want := range map[string]string{
		"auth=false,legacy=false,fleet=true": "auth=false,legacy=false,fleet=true",
		// Farrier's own are put back in order, and after a variable, which may hold any flag.
		"legacy=false,auth=false,fleet=true": "fleet=true,auth=false,legacy=false",
		"auth=false,legacy=false,${F}":       "${F},auth=false,legacy=false",
	} {
		_, draft := given{Record: record, Values: "features: '" + before + "'"}.Resolve(t)
		wanted := write.Flags{{Name: "auth"}, {Name: "legacy"}}
		write.UndoFlags(draft, wanted)
		if wanted.Apply(draft); draft.Values.Get("features") != want {
			t.Errorf("%s becomes %s", before, draft.Values.Get("features"))
		}
	}
}

func TestUndoLeavesALayerThatOthersShare(t *testing.T) {
	const shared = "fleet: {list: [{name: ours}]}"
	target, draft := given{Record: `{"v":1,"set":{"fleet.list":["ours"]}}`, From: from{{Entry: configMap, Data: shared}}}.Resolve(t)
	target.Release.Layers[0].Inherited = true
	draft = write.NewDraft(target.Release, draft.Earlier, false)
	undo(draft)
	fixture.Equal(t, draft.Values.Layers[0].Tree, shared)
}
