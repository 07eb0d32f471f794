# Work as Rancher 2.10 and Fleet 0.11 create it, cut down to what matters for
# admission and scheduling. The tests add the label test/workload to each pod,
# and create each object as the user in test/requester.
apiVersion: v1
kind: Pod
metadata:
  generateName: helm-operation-
  namespace: cattle-system
  annotations: {test/requester: "system:serviceaccount:cattle-system:rancher"}
  labels: {test/workload: helm-operation, pod-impersonation.cattle.io/token: q7x2}
  # The tests make this role, and fill in its UID.
  ownerReferences: [{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: pod-impersonation-helm-op-b5k8d}]
spec:
  automountServiceAccountToken: false
  restartPolicy: Never
  nodeSelector: {kubernetes.io/os: linux}
  tolerations:
    - {key: cattle.io/os, operator: Equal, value: linux, effect: NoSchedule}
    - {key: node-role.kubernetes.io/controlplane, operator: Equal, value: "true", effect: NoSchedule}
    - {key: node-role.kubernetes.io/etcd, operator: Equal, value: "true", effect: NoExecute}
    - {key: node.cloudprovider.kubernetes.io/uninitialized, operator: Equal, value: "true", effect: NoSchedule}
  containers:
    - {name: helm, image: shell, command: [helm-cmd]}
    - {name: proxy, image: shell}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: shop-4f2a1
  namespace: team-a
  annotations: {test/requester: "system:serviceaccount:cattle-fleet-system:gitjob"}
  ownerReferences: [{apiVersion: fleet.cattle.io/v1alpha1, kind: GitRepo, name: shop, uid: "1", controller: true}]
spec:
  template:
    metadata:
      labels: {test/workload: gitrepo-job}
    spec:
      serviceAccountName: git-shop
      restartPolicy: Never
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - {key: cattle.io/os, operator: Equal, value: linux, effect: NoSchedule}
        - {key: node.cloudprovider.kubernetes.io/uninitialized, operator: Equal, value: "true", effect: NoSchedule}
      initContainers: [{name: gitcloner-initializer, image: fleet}]
      containers: [{name: fleet, image: fleet}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: fleet-cleanup-clusterregistrations, namespace: cattle-fleet-system}
spec:
  template:
    metadata:
      labels: {test/workload: fleet-cleanup-clusterregistrations, app: fleet-job}
    spec:
      serviceAccountName: fleet-controller
      restartPolicy: Never
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{key: cattle.io/os, operator: Equal, value: linux, effect: NoSchedule}]
      containers: [{name: cleanup, image: fleet}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: fleet-cleanup-gitrepo-jobs, namespace: cattle-fleet-system}
spec:
  schedule: "@every 1s"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata:
          labels: {test/workload: fleet-cleanup-gitrepo-jobs, app: fleet-job}
        spec:
          serviceAccountName: gitjob
          restartPolicy: Never
          nodeSelector: {kubernetes.io/os: linux}
          tolerations: [{key: cattle.io/os, operator: Equal, value: linux, effect: NoSchedule}]
          containers: [{name: cleanup, image: fleet}]
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: rke2-machineconfig-cleanup-cronjob
  namespace: fleet-default
  annotations: {test/requester: "system:serviceaccount:cattle-system:rancher"}
spec:
  schedule: "@every 1s"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata:
          labels: {test/workload: rke2-machineconfig-cleanup-cronjob}
        spec:
          serviceAccountName: rke2-machineconfig-cleanup-sa
          restartPolicy: Never
          containers: [{name: rke2-machineconfig-cleanup-pod, image: rancher-agent}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: rancher-post-delete, namespace: cattle-system}
spec:
  template:
    metadata:
      labels: {test/workload: rancher-post-delete, app: rancher, chart: rancher-2.10.2, heritage: Helm, release: rancher}
    spec:
      serviceAccountName: rancher-post-delete
      restartPolicy: OnFailure
      containers: [{name: rancher-post-delete, image: shell}]
---
# From Rancher 2.12, and here of a release named prod.
apiVersion: batch/v1
kind: Job
metadata: {name: prod-rancher-pre-upgrade, namespace: cattle-system}
spec:
  template:
    metadata:
      labels: {test/workload: rancher-pre-upgrade, app: prod-rancher-pre-upgrade, chart: rancher-2.12.3, heritage: Helm, release: prod}
    spec:
      serviceAccountName: prod-rancher-pre-upgrade
      restartPolicy: Never
      containers: [{name: rancher-pre-upgrade, image: shell}]
---
# A Deployment from Fleet 0.12.
apiVersion: apps/v1
kind: Deployment
metadata: {name: fleet-agent, namespace: cattle-fleet-local-system}
spec:
  selector:
    matchLabels: {app: fleet-agent}
  template:
    metadata:
      labels: {test/workload: fleet-agent, app: fleet-agent}
    spec:
      serviceAccountName: fleet-agent
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - {key: node.cloudprovider.kubernetes.io/uninitialized, operator: Equal, value: "true", effect: NoSchedule}
        - {key: cattle.io/os, operator: Equal, value: linux, effect: NoSchedule}
      containers: [{name: fleet-agent, image: fleet-agent}]
