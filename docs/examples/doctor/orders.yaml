# Two pods that a budget lets go one at a time, and that no other node has room for.
apiVersion: v1
items:
- &pod
  apiVersion: v1
  kind: Pod
  metadata: &metadata
    labels: {app: orders}
    name: orders-a
    namespace: shop
    ownerReferences:
    - {apiVersion: apps/v1, controller: true, kind: ReplicaSet, name: orders}
  spec:
    containers:
    - name: main
      resources:
        requests: {cpu: "6"}
    nodeName: worker-1
    tolerations:
    - {key: dedicated, value: gpu}
  status:
    conditions:
    - {status: "True", type: Ready}
    phase: Running
- <<: *pod
  metadata:
    <<: *metadata
    name: orders-b
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: orders
    namespace: shop
  spec:
    replicas: 2
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    name: orders
    namespace: shop
  spec:
    maxUnavailable: 1
    selector:
      matchLabels: {app: orders}
kind: List
