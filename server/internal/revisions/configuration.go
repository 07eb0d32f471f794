package revisions

import (
	"maps"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/farrier-io/farrier/patchers/cluster"
)

// webhooksFor has one webhook for each namespace, which names the releases in it.
// So no other Secret is sent to the service, or refused while that is down.
func webhooksFor(
	storages map[cluster.Storage]bool, client registrationv1.WebhookClientConfig,
) []registrationv1.ValidatingWebhook {
	names := map[string][]string{}
	for storage := range storages {
		names[storage.Namespace] = append(names[storage.Namespace], storage.Name)
	}
	var webhooks []registrationv1.ValidatingWebhook
	for _, namespace := range slices.Sorted(maps.Keys(names)) {
		slices.Sort(names[namespace])
		webhooks = append(webhooks, webhookFor(namespace, names[namespace], client))
	}
	return webhooks
}

// webhookFor spells out the API server's defaults, so that it equals what is stored.
func webhookFor(
	namespace string, names []string, client registrationv1.WebhookClientConfig,
) registrationv1.ValidatingWebhook {
	return registrationv1.ValidatingWebhook{
		Name:         namespace + "." + cluster.RevisionWebhook,
		ClientConfig: client,
		Rules: []registrationv1.RuleWithOperations{{
			Operations: []registrationv1.OperationType{registrationv1.Create},
			Rule: registrationv1.Rule{
				APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"secrets"},
				Scope: new(registrationv1.NamespacedScope),
			},
		}},
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}},
		ObjectSelector: &metav1.LabelSelector{
			MatchLabels: map[string]string{"owner": "helm"},
			MatchExpressions: []metav1.LabelSelectorRequirement{
				{Key: "name", Operator: metav1.LabelSelectorOpIn, Values: names},
				{Key: "status", Operator: metav1.LabelSelectorOpIn, Values: pendingStatuses},
			},
		},
		FailurePolicy:           new(registrationv1.Fail),
		MatchPolicy:             new(registrationv1.Equivalent),
		SideEffects:             new(registrationv1.SideEffectClassNone),
		TimeoutSeconds:          new(int32(10)),
		AdmissionReviewVersions: []string{"v1"},
	}
}

// storagesIn reads back what webhooksFor has written.
func storagesIn(configuration *registrationv1.ValidatingWebhookConfiguration) map[cluster.Storage]bool {
	storages := map[cluster.Storage]bool{}
	for _, webhook := range configuration.Webhooks {
		namespace := webhook.NamespaceSelector.MatchLabels[corev1.LabelMetadataName]
		for _, requirement := range webhook.ObjectSelector.MatchExpressions {
			for _, name := range requirement.Values {
				if requirement.Key == "name" {
					storages[cluster.Storage{Namespace: namespace, Name: name}] = true
				}
			}
		}
	}
	return storages
}
