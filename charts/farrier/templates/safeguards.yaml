{{- if .Values.controller.enabled }}
# These need no pod, and outlast an uninstall. So a release that is still opted in
# stays as it is until Farrier is back, and is never upgraded unpatched.
# The service lists the opted-in releases here, so that Helm records only approved revisions of them.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: farrier
  labels: {{- include "farrier.labels" . | nindent 4 }}
  annotations: {helm.sh/resource-policy: keep}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: farrier
  labels: {{- include "farrier.labels" . | nindent 4 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  failurePolicy: Fail
  matchConstraints:
    # It matches the old object too.
    objectSelector:
      matchLabels: {farrier.io/enabled: "true"}
    resourceRules:
      - apiGroups: [helm.toolkit.fluxcd.io]
        apiVersions: [v2]
        resources: [helmreleases]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: not-deleting
      expression: "!has(object.metadata.deletionTimestamp)"
  variables:
    - name: label
      expression: object.metadata.?labels[?"farrier.io/enabled"].orValue("")
    - name: wasOptedIn
      expression: oldObject != null && oldObject.metadata.?labels[?"farrier.io/enabled"].orValue("") == "true"
    - name: key
      expression: {{ include "farrier.gateKey" "object" | quote }}
    # The webhook gives each change to these fields a new key.
    - name: keyIsStale
      expression: >-
        variables.wasOptedIn && variables.key == {{ include "farrier.gateKey" "oldObject" }} && (
        object.spec.?chart != oldObject.spec.?chart ||
        object.spec.?chartRef != oldObject.spec.?chartRef ||
        object.spec.?values.orValue({}) != oldObject.spec.?values.orValue({}) ||
        object.spec.?valuesFrom.orValue([]) != oldObject.spec.?valuesFrom.orValue([]) ||
        object.spec.?postRenderers.orValue([]) != oldObject.spec.?postRenderers.orValue([]))
  validations:
    - expression: >-
        variables.label in ["true", "false"] || object.metadata.?annotations[?"farrier.io/managed"].hasValue()
      message: >-
        without its label farrier.io/enabled, this release would be upgraded unpatched;
        put the label back, or opt out by setting it to "false"
    - expression: >-
        variables.label != "true" || object.spec.?suspend.orValue(false) == true ||
        variables.wasOptedIn && object.spec == oldObject.spec ||
        size(variables.key) > 0 && !variables.keyIsStale
      message: >-
        this release has opted in to Farrier, and has not passed its webhook;
        install or upgrade Farrier's chart, so that the MutatingWebhookConfiguration farrier exists
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: farrier
  labels: {{- include "farrier.labels" . | nindent 4 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  policyName: farrier
  validationActions: [Deny]
{{- end }}
