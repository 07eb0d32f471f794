{{- define "farrier.podWebhooks" -}}
{{- range $resource, $filter := .Files.Get "files/pod-admission.yaml" | fromYaml }}
- name: {{ $resource }}.farrier.io
  # An outage must stop no pod. The leader repairs those that were missed.
  failurePolicy: Ignore
  timeoutSeconds: 3
  reinvocationPolicy: Never
  {{- toYaml $filter | nindent 2 }}
  {{- include "farrier.webhookClient" (list $ "/pods") | nindent 2 }}
{{- end }}
{{- end }}
