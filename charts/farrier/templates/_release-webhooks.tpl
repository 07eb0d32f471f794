{{/* No request gets through both: a second pass would take the first one's edits for Git's. */}}
{{- define "farrier.releaseWebhooks" -}}
# With Ignore, Flux would apply an unpatched release during an outage.
- name: releases.farrier.io
  failurePolicy: Fail
  objectSelector:
    matchLabels: {farrier.io/enabled: "true"}
  matchConditions:
    - name: not-deleting
      expression: "!has(object.metadata.deletionTimestamp)"
    - name: not-suspended
      expression: "!object.?spec.?suspend.orValue(false)"
  {{- include "farrier.releaseWebhook" . | nindent 2 }}
# Suspended releases, and those that opted out while suspended and unattended.
- name: resting.releases.farrier.io
  failurePolicy: Ignore
  matchConditions:
    - name: not-deleting
      expression: "!has(object.metadata.deletionTimestamp)"
    - name: suspended-or-opted-out
      expression: >-
        object.metadata.?labels[?"farrier.io/enabled"].orValue("") == "true"
        ? object.?spec.?suspend.orValue(false) == true
        : object.metadata.?annotations[?"farrier.io/applied"].hasValue()
  {{- include "farrier.releaseWebhook" . | nindent 2 }}
{{- end }}

{{- define "farrier.releaseWebhook" -}}
reinvocationPolicy: Never
timeoutSeconds: 10
rules:
  - apiGroups: [helm.toolkit.fluxcd.io]
    apiVersions: [v2]
    resources: [helmreleases]
    operations: [CREATE, UPDATE]
{{ include "farrier.webhookClient" (list . "/releases") }}
{{- end }}

{{/* CEL for the keys that the webhook has put in valuesFrom: one, or none. Takes the object's variable. */}}
{{- define "farrier.gateKey" -}}
{{ . }}.spec.?valuesFrom.orValue([]).filter(e, e.name.endsWith('-farrier') && e.?valuesKey.orValue('').matches('^v[0-9]+-[0-9a-f]{32}')).map(e, e.valuesKey)
{{- end }}
