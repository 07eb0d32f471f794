package chart_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	rbacv1 "k8s.io/api/rbac/v1"
)

// rights lists each rule of each role.
func rights(t *testing.T, values string) (all []string) {
	objects := render(t, parse(t, values))
	for _, role := range slices.Concat(decode[rbacv1.Role](t, objects, "ClusterRole"), decode[rbacv1.Role](t, objects, "Role")) {
		for _, rule := range role.Rules {
			all = append(all, fmt.Sprintf("%s: %s %s", cmp.Or(role.Namespace, "cluster"),
				strings.Join(rule.Verbs, ","), strings.Join(slices.Concat(rule.Resources, rule.ResourceNames), " ")))
		}
	}
	return all
}

func TestRightsGrowOnlyWithTheFeature(t *testing.T) {
	var before []string
	for _, step := range []struct {
		name, values string
		want         []string
	}{
		{
			"the least", "{controller: {enabled: false}, podAdmission: {enabled: false}, releaseNamespaces: [], certificate: {existingSecret: mine}}",
			[]string{
				"+cluster: get,list,watch,update mutatingwebhookconfigurations farrier",
				"+cluster: list,watch helmcharts ocirepositories externalartifacts",
				"+cluster: list,watch helmreleases",
				"+cluster: list,watch patchprofiles",
				"+cluster: list,watch priorityclasses",
				"+farrier-system: create leases",
				"+farrier-system: get,list,watch secrets mine",
				"+farrier-system: get,update leases farrier",
			},
		},
		{
			"its own certificate", "{controller: {enabled: false}, podAdmission: {enabled: false}, releaseNamespaces: []}",
			[]string{
				"+farrier-system: create secrets",
				"+farrier-system: get,list,watch,update secrets farrier-tls",
				"-farrier-system: get,list,watch secrets mine",
			},
		},
		{
			"pod admission", "{controller: {enabled: false}, releaseNamespaces: []}",
			[]string{"+cluster: list,watch nodes", "+cluster: list,watch,patch pods"},
		},
		{
			"a release namespace", "{controller: {enabled: false}, releaseNamespaces: [apps]}",
			[]string{"+apps: get,list,watch configmaps secrets"},
		},
		{
			"the controller", "releaseNamespaces: [apps]",
			[]string{
				"+apps: create,update,delete secrets", "+apps: get,patch helmreleases",
				"+cluster: create,patch events", "+cluster: get helmcharts ocirepositories externalartifacts",
				"+cluster: get kustomizations", "+cluster: get patchprofiles",
				"+cluster: get,list,watch,update validatingwebhookconfigurations farrier", "+cluster: patch patchprofiles/status",
			},
		},
	} {
		after := rights(t, step.values)
		if diff := gocmp.Diff(step.want, changes(before, after)); diff != "" {
			t.Errorf("with %s:\n%s", step.name, diff)
		}
		before = after
	}
}

func TestByDefaultOnlyRanchersSecretsAreRead(t *testing.T) {
	for _, right := range rights(t, "{}") {
		if strings.Contains(right, "secrets") && !strings.HasPrefix(right, "cattle-system:") && !strings.HasPrefix(right, "farrier-system:") {
			t.Error(right)
		}
	}
}
