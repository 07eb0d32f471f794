{{- if and .Values.controller.enabled .Values.controller.sourceController.networkPolicy }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: farrier
  namespace: {{ .Values.controller.sourceController.namespace | quote }}
  labels: {{- include "farrier.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {app: source-controller}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}
          podSelector:
            matchLabels: {{- include "farrier.selector" . | nindent 14 }}
      ports: [{port: 9090, protocol: TCP}]
    # A first policy isolates a pod. Where Flux has none of its own, these keep
    # its controllers and its metrics working.
    - from: [{podSelector: {}}]
    - from: [{namespaceSelector: {}}]
      ports: [{port: 8080, protocol: TCP}]
{{- end }}
