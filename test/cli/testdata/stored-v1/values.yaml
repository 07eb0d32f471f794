# farrier.io/profile: control-plane@sha256:0e7014a369619706260643725b8ca39fc9cd83676c5021a8f386ab0406cedb59
# farrier.io/managed: {"v":1,"set":{"extraEnv":["CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT"],"extraTolerations":["e1a89983","b6e34069","b202c956"],"features":["managed-system-upgrade-controller"],"fleet.tolerations":["e1a89983","b6e34069","b202c956"],"webhook.tolerations":["e1a89983","b6e34069","b202c956"]}}
# Rancher for the lab
hostname: rancher.example.com
features: harvester=false,managed-system-upgrade-controller=false
extraEnv:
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
