apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: rancher
  namespace: cattle-system
  annotations:
    farrier.io/profile: control-plane@sha256:0e7014a369619706260643725b8ca39fc9cd83676c5021a8f386ab0406cedb59
    farrier.io/managed: '{"v":1,"set":{"extraEnv.CATTLE_FEATURES":["managed-system-upgrade-controller"],"extraTolerations":["e1a89983","b6e34069","b202c956"],"fleet.tolerations":["e1a89983","b6e34069","b202c956"],"webhook.tolerations":["e1a89983","b6e34069","b202c956"]},"was":{"extraEnv.CATTLE_FEATURES":{"name":"CATTLE_FEATURES","value":"uiextension=false"},"extraEnv.CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT":{"name":"CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT","value":"true"},"features":"legacy=false, harvester=false"}}'
spec:
  interval: 30m
  chart:
    spec:
      chart: rancher
      version: 2.13.3
      sourceRef: {kind: HelmRepository, name: charts}
  values:
    extraEnv:
      - name: CATTLE_FEATURES
        value: uiextension=false,legacy=false,harvester=false,managed-system-upgrade-controller=false
      - name: CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT
        value: "false"
    extraTolerations:
      - key: node-role.kubernetes.io/control-plane
        operator: Exists
        effect: NoSchedule
      - key: node-role.kubernetes.io/etcd
        operator: Exists
        effect: NoExecute
      - key: CriticalAddonsOnly
        operator: Exists
    fleet:
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          operator: Exists
          effect: NoSchedule
        - key: node-role.kubernetes.io/etcd
          operator: Exists
          effect: NoExecute
        - key: CriticalAddonsOnly
          operator: Exists
    webhook:
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          operator: Exists
          effect: NoSchedule
        - key: node-role.kubernetes.io/etcd
          operator: Exists
          effect: NoExecute
        - key: CriticalAddonsOnly
          operator: Exists
  postRenderers:
    - kustomize:
        patches:
          - target:
              kind: Job
              name: ".*-post-delete"
              annotationSelector: helm.sh/hook=post-delete
            patch: |-
              # farrier.io/managed
              - op: add
                path: /spec/template/spec/tolerations
                value:
                  - key: node-role.kubernetes.io/control-plane
                    operator: Exists
                    effect: NoSchedule
                  - key: node-role.kubernetes.io/etcd
                    operator: Exists
                    effect: NoExecute
                  - key: CriticalAddonsOnly
                    operator: Exists
          - target:
              kind: Job
              name: ".*-pre-upgrade"
              annotationSelector: helm.sh/hook=pre-upgrade
            patch: |-
              # farrier.io/managed
              - op: add
                path: /spec/template/spec/tolerations
                value:
                  - key: node-role.kubernetes.io/control-plane
                    operator: Exists
                    effect: NoSchedule
                  - key: node-role.kubernetes.io/etcd
                    operator: Exists
                    effect: NoExecute
                  - key: CriticalAddonsOnly
                    operator: Exists
