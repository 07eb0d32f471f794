{{- if has .Release.Namespace (list "cattle-system" "cattle-fleet-system") }}
{{- fail (printf "Farrier cannot go in %s, where removing Rancher uninstalls every Helm release. Use a namespace of its own, such as farrier-system." .Release.Namespace) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: farrier
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "farrier.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicaCount }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "farrier.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "farrier.selector" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- $annotations := .Values.podAnnotations | default dict }}
      {{- with .Values.certificate.clientCA }}
      {{- /* It is read once, so a new one must replace the pods. */}}
      {{- $annotations = merge (dict "farrier.io/client-ca" (sha256sum .)) $annotations }}
      {{- end }}
      {{- with $annotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "farrier.pod" . | nindent 6 }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints: {{- toYaml . | nindent 8 }}
      {{- end }}
      affinity:
        {{- with .Values.affinity }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{- include "farrier.selector" . | nindent 20 }}
        {{- end }}
      containers:
        - {{- include "farrier.container" . | nindent 10 }}
          args:
            - serve
            - --listen=:8080
            - --webhook-listen=:9443
            - --release-namespaces={{ join "," .Values.releaseNamespaces }}
            {{- with .Values.certificate.existingSecret }}
            - {{ printf "--tls-secret=%s" . | quote }}
            {{- end }}
            {{- if .Values.certificate.clientCA }}
            - --webhook-client-ca=/client-ca/ca.crt
            {{- end }}
            {{- with .Values.certificate.clientNames }}
            - {{ printf "--webhook-client-names=%s" (join "," .) | quote }}
            {{- end }}
            {{- if .Values.podAdmission.enabled }}
            - --pod-admission
            - --pod-profile={{ .Values.podAdmission.profile }}
            {{- end }}
            {{- with .Values.controller }}
            {{- if .enabled }}
            - --controller
            - --source-controller={{ .sourceController.url | default (printf "http://source-controller.%s.svc" .sourceController.namespace) }}
            - --source-watcher={{ .sourceController.watcherUrl | default (printf "http://source-watcher.%s.svc" .sourceController.namespace) }}
            {{- with .fluxVersion }}
            - --flux-version={{ . }}
            {{- end }}
            {{- with .fluxFeatureGates }}
            - {{ printf "--flux-feature-gates=%s" (join "," .) | quote }}
            {{- end }}
            {{- end }}
            {{- end }}
          env:
            # The heap is mostly caches, and by default Go lets it grow to twice their size.
            - {name: GOGC, value: "50"}
          ports:
            - {name: http, containerPort: 8080}
            - {name: webhook, containerPort: 9443}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          lifecycle:
            # Keep answering until the API server has stopped calling this pod.
            preStop:
              sleep: {seconds: 5}
      {{- if .Values.certificate.clientCA }}
          volumeMounts:
            - {name: client-ca, mountPath: /client-ca, readOnly: true}
      volumes:
        - {name: client-ca, configMap: {name: farrier-client-ca}}
      {{- end }}
