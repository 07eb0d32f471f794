{{- range $namespace := .Values.releaseNamespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: farrier-releases
  namespace: {{ quote $namespace }}
  labels: {{- include "farrier.labels" $ | nindent 4 }}
rules:
  # For valuesFrom. The watch asks for metadata only.
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get, list, watch]
  {{- if $.Values.controller.enabled }}
  # For the values Secrets.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create, update, delete]
  # To read a release past the cache, and to send it through the webhook again by an annotation.
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [get, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: farrier-releases
  namespace: {{ quote $namespace }}
  labels: {{- include "farrier.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: farrier-releases}
{{ include "farrier.subjects" $ }}
{{- end }}
