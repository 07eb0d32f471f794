# A small cluster, cut down to the fields that doctor reads.
apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    labels:
      node-role.kubernetes.io/control-plane: "true"
    name: cp-1
- apiVersion: v1
  kind: Node
  metadata:
    name: worker-1
  spec:
    taints:
    - effect: NoSchedule
      key: dedicated
      value: gpu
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
kind: List
