{{- define "marks" -}}
{app: {{ .Release.Name }}, chart: rancher-{{ .Chart.Version }}, heritage: Helm, release: {{ .Release.Name }}}
{{- end -}}
