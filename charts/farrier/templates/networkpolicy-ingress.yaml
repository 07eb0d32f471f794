{{- if .Values.networkPolicy.enabled }}
# Where other policies isolate the namespace, as Flux's do flux-system, the API
# server could not call the webhooks without this.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: farrier-ingress
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "farrier.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "farrier.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: webhook, protocol: TCP}]
      from: {{ toJson .Values.networkPolicy.webhookFrom }}
    - ports: [{port: http, protocol: TCP}]
      from: {{ toJson .Values.networkPolicy.httpFrom }}
{{- end }}
