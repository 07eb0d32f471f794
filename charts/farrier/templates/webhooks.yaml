apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: farrier
  labels: {{- include "farrier.labels" . | nindent 4 }}
webhooks:
  {{- if .Values.controller.enabled }}
  {{- include "farrier.releaseWebhooks" . | nindent 2 }}
  {{- end }}
  {{- if .Values.podAdmission.enabled }}
  {{- include "farrier.podWebhooks" . | trim | nindent 2 }}
  {{- end }}
