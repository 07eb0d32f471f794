# A small cluster, cut down to the fields that doctor reads.
apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    labels:
      node-role.kubernetes.io/control-plane: "true"
    name: cp-1
  status:
    allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
- apiVersion: v1
  kind: Node
  metadata:
    name: worker-1
  spec:
    taints:
    - effect: NoSchedule
      key: dedicated
      value: gpu
  status:
    allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: rancher-webhook
    namespace: cattle-system
  spec:
    template:
      spec:
        serviceAccountName: rancher-webhook
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    name: node-exporter
    namespace: monitoring
  spec:
    template:
      spec: {}
- apiVersion: v1
  kind: Pod
  metadata:
    labels: {app: rancher-webhook, pod-template-hash: 6f7d}
    name: rancher-webhook-6f7d-x2k4q
    namespace: cattle-system
    ownerReferences:
    - {apiVersion: apps/v1, controller: true, kind: ReplicaSet, name: rancher-webhook-6f7d}
  spec:
    nodeName: cp-1
    serviceAccountName: rancher-webhook
  status:
    conditions:
    - {status: "True", type: Ready}
    phase: Running
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    name: rancher-webhook
    namespace: cattle-system
  spec:
    maxUnavailable: 1
    selector:
      matchLabels: {app: rancher-webhook}
kind: List
