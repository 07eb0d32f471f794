{{- $source := .Values.controller.sourceController }}
{{- $apps := list }}
{{- if eq (toString $source.networkPolicy) "true" }}
{{- $apps = list "source-controller" "source-watcher" }}
{{- else if and .Values.controller.enabled (eq (toString $source.networkPolicy) "auto") }}
{{- /* A first policy isolates a pod, so only pods that another has isolated are selected. */}}
{{- range (lookup "networking.k8s.io/v1" "NetworkPolicy" $source.namespace "").items }}
{{- if and (ne .metadata.name "farrier") (has "Ingress" .spec.policyTypes) }}
{{- $selector := .spec.podSelector | default dict }}
{{- range $app := list "source-controller" "source-watcher" }}
{{- if or (not $selector) (eq (dig "matchLabels" "app" "" $selector) $app) }}
{{- $apps = append $apps $app }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- if and .Values.controller.enabled $apps }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: farrier
  namespace: {{ $source.namespace | quote }}
  labels: {{- include "farrier.labels" . | nindent 4 }}
spec:
  podSelector:
    matchExpressions:
      - {key: app, operator: In, values: {{ $apps | uniq | sortAlpha | toJson }}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}
          podSelector:
            matchLabels: {{- include "farrier.selector" . | nindent 14 }}
      ports: [{port: 9090, protocol: TCP}]
    # Should this be the only policy, these keep Flux's controllers and its metrics working.
    - from: [{podSelector: {}}]
    - from: [{namespaceSelector: {}}]
      ports: [{port: 8080, protocol: TCP}]
{{- end }}
