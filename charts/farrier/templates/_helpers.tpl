{{/* A cluster has one Farrier, so its objects have fixed names. */}}

{{- define "farrier.selector" -}}
app.kubernetes.io/name: farrier
app.kubernetes.io/component: service
{{- end }}

{{- define "farrier.labels" -}}
app.kubernetes.io/name: farrier
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "farrier.subjects" -}}
subjects:
  - kind: ServiceAccount
    name: farrier
    namespace: {{ .Release.Namespace | quote }}
{{- end }}

{{/* The pod, at the restricted Pod Security level. */}}
{{- define "farrier.pod" -}}
serviceAccountName: farrier
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
{{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
{{- with index $.Values $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- define "farrier.container" -}}
name: farrier
{{- with .Values.image }}
{{- if .digest }}
image: {{ printf "%s@%s" .repository .digest | quote }}
{{- else }}
image: {{ printf "%s:%s" .repository (.tag | default $.Chart.AppVersion) | quote }}
{{- end }}
imagePullPolicy: {{ .pullPolicy }}
{{- end }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
resources: {{- toYaml .Values.resources | nindent 2 }}
{{- end }}

{{/* The service fills in caBundle. Takes the root and a path. */}}
{{- define "farrier.webhookClient" -}}
admissionReviewVersions: [v1]
sideEffects: None
clientConfig:
  service:
    name: farrier
    namespace: {{ (first .).Release.Namespace | quote }}
    path: {{ last . }}
    port: 443
{{- end }}
