apiVersion: v1
kind: Service
metadata:
  name: farrier
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "farrier.labels" . | nindent 4 }}
spec:
  selector: {{- include "farrier.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
    - {name: webhook, port: 443, targetPort: webhook}
