metadata:
  annotations:
    farrier.io/applied: '{"v":1,"edits":[{"path":["postRenderers"],"wrote":"4856c72cbebfa2ebe3775a6f20d4b62f"},{"path":["values","extraEnv"],"was":[[{"name":"CATTLE_FEATURES","value":"legacy=true"}]],"wrote":"7b2650dabf5c4860628bded9898e0959"},{"path":["values","features"],"was":["harvester=false"]}]}'
    farrier.io/profile: control-plane
  labels:
    farrier.io/enabled: "true"
  name: rancher
  namespace: cattle-system
spec:
  chart:
    spec:
      chart: rancher
      sourceRef:
        kind: HelmRepository
        name: rancher
      version: 2.13.3
  postRenderers:
  - kustomize:
      patches:
      - patch: |-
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
        target:
          annotationSelector: helm.sh/hook=post-delete
          kind: Job
          name: .*-post-delete
      - patch: |-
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
        target:
          annotationSelector: helm.sh/hook=pre-upgrade
          kind: Job
          name: .*-pre-upgrade
  values:
    extraEnv:
    - name: CATTLE_FEATURES
      value: legacy=true,harvester=false,managed-system-upgrade-controller=false
    - name: CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT
      value: "false"
  valuesFrom:
  - kind: ConfigMap
    name: values
  - kind: Secret
    name: rancher-farrier
    valuesKey: v1-8c9790bcadfcd350abd279cfa8a8b4fa
