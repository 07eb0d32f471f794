{{- range $event := concat (list "post-delete" "pre-upgrade") (.Values.moreHooks | default list) }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $.Release.Name }}-{{ $event }}
  labels: {{ include "marks" $ }}
  annotations:
    helm.sh/hook: {{ $event }}
spec:
  template:
    spec:
      containers:
        - {name: hook, image: example.test/shell}
{{- end }}
