# Code generated from the catalog by make generate. DO NOT EDIT.
cronjobs:
  matchConditions:
  - expression: (request.namespace in ["fleet-default", "fleet-local"] && request.userInfo.username.matches("^system:serviceaccount:(cattle-system):(.*rancher.*)$")
      && object.spec.jobTemplate.spec.template.spec.?serviceAccountName.orValue("").matches("^(rke2-machineconfig-cleanup-sa)$"))
    name: in-catalog
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: In
      values:
      - fleet-default
      - fleet-local
  rules:
  - apiGroups:
    - batch
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - cronjobs
jobs:
  matchConditions:
  - expression: |-
      (request.userInfo.username.matches("^system:serviceaccount:(cattle-system):(.*rancher.*)$") && object.spec.template.?metadata.?labels[?"rke.cattle.io/infra-machine-name"].hasValue()) ||
      (request.userInfo.username.matches("^system:serviceaccount:(cattle-fleet-system):(gitjob)$"))
    name: in-catalog
  rules:
  - apiGroups:
    - batch
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - jobs
pods:
  matchConditions:
  - expression: |-
      (request.namespace in ["cattle-system"] && object.spec.?serviceAccountName.orValue("").matches("^(.*rancher.*)$") && object.?metadata.?labels[?"app"].hasValue() && !object.?metadata.?labels[?"heritage"].hasValue() && object.?metadata.?labels[?"release"].hasValue()) ||
      (request.namespace in ["cattle-system"] && object.spec.?serviceAccountName.orValue("").matches("^(.*rancher.*-post-delete)$")) ||
      (request.namespace in ["cattle-system"] && object.spec.?serviceAccountName.orValue("").matches("^(.*rancher.*-pre-upgrade)$")) ||
      (request.namespace in ["cattle-system"] && request.userInfo.username.matches("^system:serviceaccount:(cattle-system):(.*rancher.*)$|^system:serviceaccount:(cattle-system):(cattle)$") && object.metadata.?generateName.orValue("") == "helm-operation-" && object.?metadata.?labels[?"pod-impersonation.cattle.io/token"].hasValue()) ||
      (request.namespace in ["cattle-system"] && request.userInfo.username.matches("^system:serviceaccount:(cattle-system):(.*rancher.*)$|^system:serviceaccount:(cattle-system):(cattle)$") && object.metadata.?generateName.orValue("") == "dashboard-shell-" && object.?metadata.?labels[?"pod-impersonation.cattle.io/token"].hasValue()) ||
      (request.namespace in ["cattle-system"] && object.spec.?serviceAccountName.orValue("").matches("^(rancher-webhook)$")) ||
      (request.namespace in ["cattle-fleet-local-system", "cattle-fleet-system"] && object.spec.?serviceAccountName.orValue("").matches("^(fleet-agent)$") && object.?metadata.?labels[?"app"].orValue("") in ["fleet-agent"]) ||
      (request.namespace in ["cattle-provisioning-capi-system", "cattle-capi-system"] && object.spec.?serviceAccountName.orValue("").matches("^(capi-manager)$")) ||
      (request.namespace in ["cattle-provisioning-capi-system"] && object.spec.?serviceAccountName.orValue("").matches("^(rancher-provisioning-capi-patch-sa)$")) ||
      (request.namespace in ["cattle-turtles-system"] && object.spec.?serviceAccountName.orValue("").matches("^(rancher-turtles-manager)$")) ||
      (request.namespace in ["cattle-turtles-system"] && object.spec.?serviceAccountName.orValue("").matches("^((pre|post)-(upgrade|delete)-job)$")) ||
      (request.namespace in ["cattle-scc-system"] && object.spec.?serviceAccountName.orValue("").matches("^(rancher-scc-operator-sa)$")) ||
      (request.namespace in ["cattle-system"] && object.spec.?serviceAccountName.orValue("").matches("^((aks|ali|eks|gke)-operator)$")) ||
      (request.namespace in ["cattle-system"] && object.spec.?serviceAccountName.orValue("").matches("^(api-extension)$")) ||
      (request.namespace in ["cattle-fleet-system"] && object.spec.?serviceAccountName.orValue("").matches("^(fleet-controller)$") && object.?metadata.?labels[?"app"].orValue("") in ["fleet-controller"]) ||
      (request.namespace in ["cattle-fleet-system"] && object.spec.?serviceAccountName.orValue("").matches("^(gitjob)$") && object.?metadata.?labels[?"app"].orValue("") in ["gitjob"]) ||
      (request.namespace in ["cattle-fleet-system"] && object.spec.?serviceAccountName.orValue("").matches("^(helmops)$") && object.?metadata.?labels[?"app"].orValue("") in ["helmops"]) ||
      (request.namespace in ["cattle-fleet-system"] && object.spec.?serviceAccountName.orValue("").matches("^(fleet-controller)$") && object.?metadata.?labels[?"app"].orValue("") in ["fleet-job"]) ||
      (request.namespace in ["cattle-fleet-system"] && object.spec.?serviceAccountName.orValue("").matches("^(gitjob)$") && object.?metadata.?labels[?"app"].orValue("") in ["fleet-job"]) ||
      (request.namespace in ["cattle-fleet-system"] && object.spec.?serviceAccountName.orValue("").matches("^(fleet-agent)$") && !object.?metadata.?labels[?"app"].hasValue()) ||
      (request.namespace in ["kube-system", "cattle-system", "cattle-fleet-system"] && object.spec.?serviceAccountName.orValue("").matches("^(helm-(.*rancher.*|fleet|fleet-agent|fleet-crd))$") && object.?metadata.?labels[?"helmcharts.helm.cattle.io/chart"].hasValue())
    name: in-catalog
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: In
      values:
      - cattle-capi-system
      - cattle-fleet-local-system
      - cattle-fleet-system
      - cattle-provisioning-capi-system
      - cattle-scc-system
      - cattle-system
      - cattle-turtles-system
      - kube-system
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - pods
