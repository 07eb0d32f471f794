apiVersion: v1
kind: ServiceAccount
metadata:
  name: farrier
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "farrier.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: farrier
  labels: {{- include "farrier.labels" . | nindent 4 }}
rules:
  - apiGroups: [farrier.io]
    resources: [patchprofiles]
    verbs: [list, watch]
  # A release can opt in anywhere, and its source can be anywhere.
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [list, watch]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [helmcharts, ocirepositories, externalartifacts]
    verbs: [list, watch]
  # A pod that names a missing class is refused, so the profile's must be seen first.
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
  # To set the caBundle.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [farrier]
    verbs: [get, list, watch, update]
  {{- if .Values.controller.enabled }}
  # To list the opted-in releases in it.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [farrier]
    verbs: [get, list, watch, update]
  # To see the very chart that Flux sees, which the watch may have yet to bring.
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [helmcharts, ocirepositories, externalartifacts]
    verbs: [get]
  # To tell whether all of a commit has been applied.
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations]
    verbs: [get]
  - apiGroups: [farrier.io]
    resources: [patchprofiles]
    verbs: [get]
  - apiGroups: [farrier.io]
    resources: [patchprofiles/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: farrier
  labels: {{- include "farrier.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: farrier}
{{ include "farrier.subjects" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: farrier
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "farrier.labels" . | nindent 4 }}
# RBAC cannot limit create to one name.
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [farrier]
    verbs: [get, update]
  {{- with .Values.certificate.existingSecret }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ quote . }}]
    verbs: [get, list, watch]
  {{- else }}
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [farrier-tls]
    verbs: [get, list, watch, update]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: farrier
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "farrier.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: farrier}
{{ include "farrier.subjects" . }}
