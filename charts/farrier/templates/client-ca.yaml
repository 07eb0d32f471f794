{{- with .Values.certificate.clientCA }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: farrier-client-ca
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "farrier.labels" $ | nindent 4 }}
data:
  ca.crt: {{ quote . }}
{{- end }}
