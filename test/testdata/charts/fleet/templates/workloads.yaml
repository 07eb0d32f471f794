{{- $os := dict "key" "cattle.io/os" "operator" "Equal" "value" "linux" "effect" "NoSchedule" }}
{{- $container := dict "name" "fleet" "image" (print "example.test/fleet:v" .Chart.AppVersion) }}
{{- $job := dict "template" (dict "spec" (dict "tolerations" (list $os) "containers" (list $container))) }}
{{- range list "fleet-controller" "gitjob" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ . }}
spec:
  template:
    spec:
      {{- with $.Values.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      {{- with $.Values.priorityClassName }}
      priorityClassName: {{ . }}
      {{- end }}
      tolerations: {{ prepend ($.Values.tolerations | default list) $os | toJson }}
      containers: [{{ toJson $container }}]
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: fleet-cleanup-clusterregistrations
  annotations:
    helm.sh/hook: post-install,post-upgrade
spec: {{ toJson $job }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: fleet-cleanup-gitrepo-jobs
spec:
  jobTemplate:
    spec: {{ toJson $job }}
