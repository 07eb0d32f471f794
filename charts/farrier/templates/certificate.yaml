{{- if not .Values.certificate.existingSecret }}
# The service fills it. It is here so that uninstalling removes the keys.
apiVersion: v1
kind: Secret
metadata:
  name: farrier-tls
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "farrier.labels" . | nindent 4 }}
{{- end }}
