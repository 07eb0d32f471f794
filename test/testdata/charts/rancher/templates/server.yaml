{{- if hasPrefix "bad" (.Values.bootstrapPassword | default "") }}{{ fail (print "refusing " .Values.bootstrapPassword) }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels: {{ include "marks" . }}
spec:
  replicas: {{ .Values.replicas }}
  template:
    spec:
      {{- with .Values.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      {{- with .Values.extraNodeSelectorTerms }}
      affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: {{ toJson . }}}]}}}
      {{- end }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ . }}
      {{- end }}
      tolerations:
        - {key: cattle.io/os, operator: Equal, value: linux, effect: NoSchedule}
        {{- range .Values.extraTolerations }}
        - {{ toJson . }}
        {{- end }}
      containers:
        - name: server
          image: example.test/rancher:{{ .Chart.AppVersion }}
          env:
            - {name: CATTLE_NAMESPACE, value: {{ .Release.Namespace }}}
            {{- with .Values.features }}
            - {name: CATTLE_FEATURES, value: {{ quote . }}}
            {{- end }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: rancher-config
data:
  priorityClassName: {{ .Values.priorityClassName | default "none" }}
  {{- range $key, $value := dict "fleet" .Values.fleet "rancher-webhook" .Values.webhook }}
  {{- if $value }}
  {{ $key }}: {{ kindIs "string" $value | ternary $value (toYaml $value) | quote }}
  {{- end }}
  {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name:   {{ .Release.Name }}   # oddly spaced, to show that it passes through
