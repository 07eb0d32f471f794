# Without the controller, Flux's next apply would leave an opted-in release half patched.
apiVersion: batch/v1
kind: Job
metadata:
  name: farrier-guard
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "farrier.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: {{ ternary "pre-delete" "pre-upgrade,pre-rollback" .Values.controller.enabled }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 120
  template:
    metadata:
      labels:
        app.kubernetes.io/name: farrier
        app.kubernetes.io/component: guard
    spec:
      restartPolicy: Never
      {{- include "farrier.pod" . | nindent 6 }}
      containers:
        - {{- include "farrier.container" . | nindent 10 }}
          args: [guard]
          terminationMessagePolicy: FallbackToLogsOnError
