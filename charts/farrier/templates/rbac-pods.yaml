{{- if .Values.podAdmission.enabled }}
{{- $filters := .Files.Get "files/pod-admission.yaml" | fromYaml }}
{{- $namespaces := (first $filters.pods.namespaceSelector.matchExpressions).values }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: farrier-pods
  labels: {{- include "farrier.labels" . | nindent 4 }}
rules:
  # For the control-plane nodes' taints.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  # For repairs. Rancher makes its namespaces later, so they can have no Roles
  # yet. The policy below narrows patch to them.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: farrier-pods
  labels: {{- include "farrier.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: farrier-pods}
{{ include "farrier.subjects" . }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: farrier-pods
  labels: {{- include "farrier.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [UPDATE]
  matchConditions:
    - name: by-farrier
      expression: request.userInfo.username == {{ printf "system:serviceaccount:%s:farrier" .Release.Namespace | quote }}
  validations:
    - expression: >-
        request.namespace in {{ toJson $namespaces }} &&
        (request.namespace != "kube-system" || oldObject.metadata.?labels[?"helmcharts.helm.cattle.io/chart"].hasValue())
      message: Farrier may repair pods only in Rancher's and Fleet's namespaces, and those of HelmCharts in kube-system
    - expression: object.spec.containers == oldObject.spec.containers && object.spec.?initContainers == oldObject.spec.?initContainers
      message: Farrier may not change a pod's containers
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: farrier-pods
  labels: {{- include "farrier.labels" . | nindent 4 }}
spec:
  policyName: farrier-pods
  validationActions: [Deny]
{{- end }}
