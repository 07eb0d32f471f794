package manifests

import (
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// spellings has, for each key that Farrier touches, ways in which people write it.
var spellings = map[string][][]string{
	"rancher": {
		{
			"features:", `features: ""`, "features: harvester=false # why", "features: 'managed-system-upgrade-controller=true,legacy=1'",
			`features: "legacy=false, harvester=true,"`, "features: >-\n  legacy=true", "features: ${FLAGS:-legacy=true,rke2=true}", "features: nonsense=true",
		},
		{
			"extraEnv: []", "extraEnv:\n- name: A # mine\n  value: a", "extraEnv: [{name: CATTLE_FEATURES, value: harvester=true}]",
			"extraEnv:\n  - name: CATTLE_FEATURES\n  - name: CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT\n    value: 'true'",
			"extraEnv:\n  - " + setting + "\n  - {name: CATTLE_FEATURES, value: \"" + off + "\"}",
		},
		{
			"extraTolerations: {}", "extraTolerations: ~", "extraTolerations: [" + edge + "]",
			"extraTolerations: &own\n  # ours\n  - key: dedicated\n    value: infra\n    effect: NoSchedule\nbystander: *own",
		},
		{
			`fleet: ""`, "fleet: {}", "fleet:\n  debug: true", "fleet: |\n  # inner\n  debug: yes\n  tolerations:\n    - " + edge,
			"fleet: 'debug: true'", "shared: &shared {tolerations: [" + edge + "]}\nfleet:\n  <<: *shared",
		},
		{"extraNodeSelectorTerms: []", "extraNodeSelectorTerms:\n  - {key: a, operator: In, values: [b]}", `priorityClassName: ""`},
		{"webhook:", "webhook: {tolerations: []}", "webhook: >\n  replicas: 2"},
	},
	"fleet":       {{"tolerations: []", "tolerations:\n  - " + infra, "tolerations:"}, {"nodeSelector: {}", "nodeSelector:\n  a: b"}},
	"fleet-agent": {{"fleetAgent: {}", "fleetAgent:\n  tolerations: [" + edge + "]"}, {"kubectl:\n  tolerations:", "kubectl: {nodeSelector: {a: b}}"}},
}

var versions = map[string][]string{
	"rancher": {"2.9.3", "2.10.6", "2.13.3", "2.15.0"}, "fleet": {"0.10.3", "0.11.3", "0.16.1"}, "fleet-agent": {"0.11.3", "0.13.0"},
}

func drawRepository(t *rapid.T) tree {
	chart := rapid.SampledFrom([]string{"rancher", "rancher", "rancher", "rancher", "fleet", "fleet-agent"}).Draw(t, "chart")
	layers := []string{"", ""}
	for _, ways := range spellings[chart] {
		for i := range layers {
			if rapid.IntRange(0, 1+2*i).Draw(t, "set") == 0 {
				layers[i] += rapid.SampledFrom(ways).Draw(t, "spelling") + "\n"
			}
		}
	}
	files, spec := tree{}, ""
	if layers[1] != "" {
		spec, files["values.yaml"] = "valuesFrom: [{kind: ConfigMap, name: more}]\n", configMap("more", layers[1])
	}
	if layers[1] != "" && rapid.IntRange(0, 4).Draw(t, "generated") == 4 {
		files["values.yaml"], files["kustomization.yaml"] = layers[1], "resources: [release.yaml]\nconfigMapGenerator:\n"+
			"  - {name: more, namespace: cattle-system, files: [values.yaml], options: {disableNameSuffixHash: true}}\n"
	}
	if rapid.Bool().Draw(t, "post-renderer") {
		spec += "postRenderers:\n  # mine\n  - kustomize: {images: [{name: a, newTag: b}]}\n"
	}
	if layers[0] != "" {
		spec += inline(layers[0])
	}
	text := "# head\n" + releaseText(chart, rapid.SampledFrom(versions[chart]).Draw(t, "version"), spec)
	if rapid.Bool().Draw(t, "Windows") {
		text = strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\r\n")
	}
	files["release.yaml"] = text
	return files
}

func drawProfile(t *rapid.T) Request {
	tolerations := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{infra, edge, "{key: z, operator: Exists}"}), 0, 3, rapid.ID).Draw(t, "tolerations")
	spec := "tolerations: [" + strings.Join(tolerations, ", ") + "]" +
		rapid.SampledFrom([]string{"", ", disableSystemUpgradeController: true"}).Draw(t, "controller") +
		rapid.SampledFrom([]string{"", "", ", nodeSelector: {pool: infra}", ", nodeSelector: {a: b, c.io/d: 'true'}"}).Draw(t, "selector") +
		rapid.SampledFrom([]string{"", "", ", priorityClassName: high"}).Draw(t, "class") +
		rapid.SampledFrom([]string{"", ", features: {harvester: false}", ", features: {legacy: true, uiextension: false}"}).Draw(t, "features")
	return Request{Options: patchers.Options{Profile: profileOf(t, spec), Allow: schemas.Consent{"features-repaired"}}}
}

func TestPatchingTwiceIsPatchingOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files, request := drawRepository(t), drawProfile(t)
		if rapid.Bool().Draw(t, "patched before") {
			files, _ = files.patch(t, drawProfile(t))
		}
		once, _ := files.patch(t, request)
		twice, report := once.patch(t, request)
		if !maps.Equal(once, twice) || report.Releases[0].Changed {
			t.Fatalf("once:\n%s\ntwice:\n%s", once, twice)
		}
	})
}

func TestProfileAThenBIsBAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files, a, b := drawRepository(t), drawProfile(t), drawProfile(t)
		afterA, _ := files.patch(t, a)
		both, _ := afterA.patch(t, b)
		alone, _ := files.patch(t, b)
		if !maps.Equal(both, alone) {
			t.Fatalf("A then B:\n%s\nB alone:\n%s", both, alone)
		}
	})
}

func TestRemoveGivesTheOriginalBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := drawRepository(t)
		patched, _ := files.patch(t, drawProfile(t))
		patched, _ = patched.patch(t, drawProfile(t))
		removed, _ := patched.patch(t, Request{Options: patchers.Options{Remove: true}})
		if !maps.Equal(removed, files) {
			t.Fatalf("original:\n%s\npatched:\n%s\nremoved:\n%s", files, patched, removed)
		}
	})
}

var ownComment = regexp.MustCompile(`# farrier\.io/.*`)

func TestOnlyWhatMustChangeDoes(t *testing.T) {
	// These are the lines that hold, or stand for, something that a rule rewrites.
	// A block scalar that ends the file needs another header once text follows it.
	mayChange := []string{"features", "=", "{", "[", "~", `""`, "*", "'", "replicas: 2", "webhook: >", "fleet: |\r"}
	rapid.Check(t, func(t *rapid.T) {
		files := drawRepository(t)
		patched, report := files.patch(t, drawProfile(t))
		if report.HasError() && !maps.Equal(files, patched) {
			t.Fatalf("a release with an error changed:\n%s", patched)
		}
		for path, before := range files {
			rest := strings.Split(patched[path]+"\r", "\n")
			for line := range strings.SplitSeq(before, "\n") {
				if i := slices.IndexFunc(rest, func(l string) bool { return strings.TrimSuffix(l, "\r") == strings.TrimSuffix(line, "\r") }); i >= 0 {
					rest = slices.Delete(rest, i, i+1)
				} else if !slices.ContainsFunc(mayChange, func(s string) bool { return strings.Contains(line, s) }) {
					t.Fatalf("the line %q is gone from:\n%s", line, patched[path])
				}
			}
			if strings.Count(ownComment.ReplaceAllString(patched[path], ""), "# ") != strings.Count(before, "# ") {
				t.Fatalf("a comment is lost in:\n%s", patched[path])
			}
			if strings.Contains(before, "\r") && strings.Count(patched[path], "\n") != strings.Count(patched[path], "\r\n") {
				t.Fatalf("line ends are mixed in %q", patched[path])
			}
		}
		for _, key := range []string{"bystander", "shared"} {
			at := schemas.Path{"spec", "values", key}
			before, _ := at.In(parse(t, files["release.yaml"]))
			if after, _ := at.In(parse(t, patched["release.yaml"])); !reflect.DeepEqual(before, after) {
				t.Fatalf("%s changed to %v", key, after)
			}
		}
	})
}

func TestEditsAroundFarriersSurvive(t *testing.T) {
	request := Request{Options: patchers.Options{Profile: profileOf(t, "disableSystemUpgradeController: true, tolerations: ["+infra+"]")}}
	patched, _ := tree{"release.yaml": releaseText("rancher", "2.13.3", "")}.patch(t, request)
	edited := tree{"release.yaml": strings.NewReplacer(
		"features: "+off, "features: "+off+",legacy=false",
		"        value: \"false\"\n", "        value: \"false\"\n      - {name: MINE, value: x}\n",
	).Replace(patched["release.yaml"])}
	if again, _ := edited.patch(t, request); maps.Equal(edited, patched) || !maps.Equal(again, edited) {
		t.Errorf("items added after Farrier's were moved:\n%s", again)
	}
	removed, report := edited.patch(t, Request{Options: patchers.Options{Remove: true}})
	want := parse(t, "{features: legacy=false, extraEnv: [{name: MINE, value: x}]}")
	if got := report.Releases[0].Values; !reflect.DeepEqual(got, want) {
		t.Errorf("--remove left:\n%s", removed)
	}
	if !strings.Contains(asJSON(findings(report)), "kubectl patch settings.management.cattle.io") {
		t.Errorf("got %v", findings(report))
	}
}

// A Farrier that knows only tolerations refuses the second version, which it could not take back.
func TestOnlyTheNewerFieldsNeedRecordVersion2(t *testing.T) {
	for spec, want := range map[string]string{tolerant: `{"v":1,`, selective: `{"v":2,`, "priorityClassName: high": `{"v":2,`} {
		patched, _ := tree{"release.yaml": releaseText("rancher", "2.13.3", "")}.patch(t, Request{Options: patchers.Options{Profile: profileOf(t, spec)}})
		if record := atRecord.Text(parse(t, patched["release.yaml"])); !strings.HasPrefix(record, want) {
			t.Errorf("%s gives %s", spec, record)
		}
	}
}

// Users' repositories hold records like this one. If it fails, change the code and not the file.
func TestFormatVersion1StillOpens(t *testing.T) {
	stored, original := tree{}, tree{}
	for files, name := range map[*tree]string{&stored: "testdata/v1-patched.yaml", &original: "testdata/v1-removed.yaml"} {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		(*files)["release.yaml"] = string(data)
	}
	if again, report := stored.patch(t, Request{}); report.HasError() || !maps.Equal(again, stored) {
		t.Errorf("patch changes it: %v\n%s", findings(report), again)
	}
	if removed, _ := stored.patch(t, Request{Options: patchers.Options{Remove: true}}); !maps.Equal(removed, original) {
		t.Errorf("--remove gives:\n%s", removed)
	}
}
