package manifests

import (
	"maps"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/pods"
	"github.com/farrier-io/farrier/schemas"
)

func exported(t *testing.T, spec string) string {
	stream, err := pods.Export(profileOf(t, spec), "1.36")
	if err != nil {
		t.Fatal(err)
	}
	return string(stream)
}

func TestCheckSeesExportedPolicies(t *testing.T) {
	policies := exported(t, tolerant)
	rancher, _ := tree{"a/rancher.yaml": releaseText("rancher", "2.13.3", ""), "profile.yaml": profileText("test", tolerant)}.patch(t, Request{})
	const both = "resources: [rancher.yaml, policies.yaml]\n"
	byFlux := func(more string) tree {
		const head = "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"
		const source = "interval: 1h, prune: true, sourceRef: {kind: GitRepository, name: flux-system}"
		return tree{"b/policies.yaml": policies, "cluster/stages.yaml": head + "metadata: {name: a}\nspec: {path: ./a, " + source + "}\n" +
			head + "metadata: {name: b}\nspec: {path: ./b, " + source + more + "}\n"}
	}
	for name, c := range map[string]struct {
		files       tree
		kubeVersion string
		counts      bool
		stale       string
	}{
		"in another stage":                {files: byFlux(""), counts: true},
		"sent to another cluster":         {files: byFlux(", kubeConfig: {secretRef: {name: edge}}")},
		"in a bundle, for older clusters": {files: tree{"b/policies.yaml": policies, "b/fleet.yaml": "helm: {}\n"}, kubeVersion: "1.34"},
		"the user's own, with a pin":      {files: tree{"a/policies.yaml": strings.ReplaceAll(policies, "farrier-", "mine-")}},
		"none":                            {},
		"beside it":                       {files: tree{"a/policies.yaml": policies}, counts: true},
		"in its build":                    {files: tree{"a/policies.yaml": policies, "a/kustomization.yaml": both}, counts: true},
		"left out of its build":           {files: tree{"a/policies.yaml": policies, "a/kustomization.yaml": "resources: [rancher.yaml]\n"}},
		"loose in another folder":         {files: tree{"b/policies.yaml": policies}},
		"beside Fleet's release":          {files: tree{"policies.yaml": policies, "fleet.yaml": releaseText("other", "1.0.0", "")}, counts: true},
		"in a bundle of Fleet's":          {files: tree{"b/policies.yaml": policies, "b/kustomization.yaml": "resources: [policies.yaml]\n", "b/fleet.yaml": "helm: {}\n"}},
		"of the profile as it was":        {files: tree{"a/policies.yaml": exported(t, selective)}, stale: "the profile has changed"},
		"edited":                          {files: tree{"a/policies.yaml": strings.Replace(policies, "dedicated", "other", 1)}, stale: "farrier-pods differs"},
		"without a binding":               {files: tree{"a/policies.yaml": policies[:strings.LastIndex(policies, "---")]}, stale: "Binding farrier-cronjobs is missing"},
		"renamed by the build":            {files: tree{"a/policies.yaml": policies, "a/kustomization.yaml": both + "nameSuffix: -a\n"}, stale: "is not one of them"},
		"for another Kubernetes":          {files: tree{"a/policies.yaml": policies}, kubeVersion: "1.34", stale: "API version v1beta1"},
	} {
		t.Run(name, func(t *testing.T) {
			files := maps.Clone(rancher)
			maps.Copy(files, c.files)
			check := patchers.Check{Taints: []string{"dedicated=infra:NoSchedule"}, KubeVersion: c.kubeVersion}
			_, report := files.patch(t, underCheck(Request{}, check))
			expect(t, report, schemas.CodeOutOfDate, c.stale)
			if got := verdictsOf(report.Releases[0])["helm-operation"]; (got == schemas.VerdictSchedules) != c.counts || report.HasError() == c.counts {
				t.Errorf("helm-operation is %s, with %s", got, asJSON(findings(report)))
			}
		})
	}
}

func TestPoliciesGiveOnlyTheirOwnProfile(t *testing.T) {
	files, _ := tree{
		"rancher.yaml": releaseText("rancher", "2.13.3", inline("extraTolerations: ["+infra+"]")),
		"profile.yaml": profileText("test", ""), "policies.yaml": exported(t, ""),
	}.patch(t, Request{})
	_, report := files.patch(t, underCheck(Request{}, patchers.Check{Taints: []string{"dedicated=infra:NoSchedule"}}))
	if got := verdictsOf(report.Releases[0]); got["helm-operation"] != schemas.VerdictPending || got["rancher"] != schemas.VerdictSchedules {
		t.Errorf("got %v", got)
	}
	_, report = tree{"policies.yaml": files["policies.yaml"]}.patch(t, underCheck(Request{}, patchers.Check{}))
	expect(t, report, schemas.CodePinMismatch, "the admission policies are of profile test")
}

func TestCheckWantsToSeeThePriorityClass(t *testing.T) {
	const class = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1}\n"
	files, _ := tree{"fleet.yaml": releaseText("fleet", "0.14.3", ""), "profile.yaml": profileText("test", "priorityClassName: high")}.patch(t, Request{})
	for text, seen := range map[string]bool{"": false, class: true, strings.Replace(class, "high", "higher", 1): false} {
		files["class.yaml"] = text
		if _, report := files.patch(t, underCheck(Request{}, patchers.Check{})); report.HasError() == seen {
			t.Errorf("with %q, got %s", text, asJSON(findings(report)))
		}
	}
}
