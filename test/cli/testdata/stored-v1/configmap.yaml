apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: fleet
  namespace: cattle-fleet-system
  annotations:
    farrier.io/profile: control-plane@sha256:0e7014a369619706260643725b8ca39fc9cd83676c5021a8f386ab0406cedb59
    farrier.io/managed: '{"v":1,"set":{"tolerations":["e1a89983","b6e34069","b202c956"]},"in":{"tolerations":"ConfigMap/more/values.yaml"}}'
spec:
  interval: 30m
  chart:
    spec:
      chart: fleet
      version: 0.11.3
      sourceRef: {kind: HelmRepository, name: charts}
  valuesFrom:
    - {kind: Secret, name: private}
    - {kind: ConfigMap, name: more}
  postRenderers:
    - kustomize:
        patches:
          - target:
              kind: Job
              name: fleet-cleanup-clusterregistrations
            patch: |-
              # farrier.io/managed
              - op: add
                path: /spec/template/spec/tolerations
                value:
                  - key: cattle.io/os
                    operator: Equal
                    value: linux
                    effect: NoSchedule
                  - key: edge
                    operator: Exists
                  - key: node-role.kubernetes.io/control-plane
                    operator: Exists
                    effect: NoSchedule
                  - key: node-role.kubernetes.io/etcd
                    operator: Exists
                    effect: NoExecute
                  - key: CriticalAddonsOnly
                    operator: Exists
          - target:
              kind: CronJob
              name: fleet-cleanup-gitrepo-jobs
            patch: |-
              # farrier.io/managed
              - op: add
                path: /spec/jobTemplate/spec/template/spec/tolerations
                value:
                  - key: cattle.io/os
                    operator: Equal
                    value: linux
                    effect: NoSchedule
                  - key: edge
                    operator: Exists
                  - key: node-role.kubernetes.io/control-plane
                    operator: Exists
                    effect: NoSchedule
                  - key: node-role.kubernetes.io/etcd
                    operator: Exists
                    effect: NoExecute
                  - key: CriticalAddonsOnly
                    operator: Exists
---
apiVersion: v1
kind: ConfigMap
metadata: {name: more, namespace: cattle-fleet-system}
data:
  values.yaml: |
    tolerations:
      - {key: edge, operator: Exists}
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
        effect: NoSchedule
      - key: node-role.kubernetes.io/etcd
        operator: Exists
        effect: NoExecute
      - key: CriticalAddonsOnly
        operator: Exists
