# What version 0.1.0 stored for a release in Git. Never regenerate it.
git:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      farrier.io/profile: control-plane
    labels:
      farrier.io/enabled: "true"
    name: inline
    namespace: cattle-system
  spec:
    chart:
      spec:
        chart: rancher
        reconcileStrategy: ChartVersion
        sourceRef:
          kind: HelmRepository
          name: rancher
        version: 2.13.3
    interval: 1h0m0s
    postRenderers:
    - kustomize:
        images:
        - name: rancher/shell
          newTag: pinned
    values:
      extraEnv:
      - name: PROXY_PASSWORD
        value: sample-password
      extraTolerations:
      - key: own
        operator: Exists
      features: harvester=false
      hostname: rancher.example.com
release:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      farrier.io/applied: '{"v":1,"edits":[{"path":["postRenderers"],"was":[[{"kustomize":{"images":[{"name":"rancher/shell","newTag":"pinned"}]}}]],"wrote":"f87f6552aad4e9e23ce00330f509d217"},{"path":["values","extraEnv"],"was":[[{"name":"PROXY_PASSWORD","value":"sample-password"}]],"wrote":"63300045aa4cfc065a54301a0ad3e06d"},{"path":["values","extraTolerations"],"was":[[{"key":"own","operator":"Exists"}]],"wrote":"c9a1c40291869aac6faa1cbf16dd8b40"},{"path":["values","features"],"was":["harvester=false"],"wrote":"78c8fdd8cd08ed317a58b4f96974fdbd"}]}'
      farrier.io/profile: control-plane
    labels:
      farrier.io/enabled: "true"
    name: inline
    namespace: cattle-system
  spec:
    chart:
      spec:
        chart: rancher
        reconcileStrategy: ChartVersion
        sourceRef:
          kind: HelmRepository
          name: rancher
        version: 2.13.3
    interval: 1h0m0s
    postRenderers:
    - kustomize:
        patches:
        - patch: |-
            # farrier.io/managed
            - op: add
              path: /spec/template/spec/tolerations
              value:
                - key: own
                  operator: Exists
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
                - key: own
                  operator: Exists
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
    - kustomize:
        images:
        - name: rancher/shell
          newTag: pinned
    values:
      extraEnv:
      - name: PROXY_PASSWORD
        value: sample-password
      - name: CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT
        value: "false"
      extraTolerations:
      - key: own
        operator: Exists
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
        operator: Exists
      - effect: NoExecute
        key: node-role.kubernetes.io/etcd
        operator: Exists
      - key: CriticalAddonsOnly
        operator: Exists
      features: harvester=false,managed-system-upgrade-controller=false
      hostname: rancher.example.com
    valuesFrom:
    - kind: Secret
      name: inline-farrier
      valuesKey: v1-a4ea1d924b2c94ff82912fd16aca20bb
secret:
  apiVersion: v1
  data:
    v1-a4ea1d924b2c94ff82912fd16aca20bb: ZmxlZXQ6CiAgdG9sZXJhdGlvbnM6CiAgLSBrZXk6IG93bgogICAgb3BlcmF0b3I6IEV4aXN0cwogIC0gZWZmZWN0OiBOb1NjaGVkdWxlCiAgICBrZXk6IG5vZGUtcm9sZS5rdWJlcm5ldGVzLmlvL2NvbnRyb2wtcGxhbmUKICAgIG9wZXJhdG9yOiBFeGlzdHMKICAtIGVmZmVjdDogTm9FeGVjdXRlCiAgICBrZXk6IG5vZGUtcm9sZS5rdWJlcm5ldGVzLmlvL2V0Y2QKICAgIG9wZXJhdG9yOiBFeGlzdHMKICAtIGtleTogQ3JpdGljYWxBZGRvbnNPbmx5CiAgICBvcGVyYXRvcjogRXhpc3RzCndlYmhvb2s6CiAgdG9sZXJhdGlvbnM6CiAgLSBrZXk6IG93bgogICAgb3BlcmF0b3I6IEV4aXN0cwogIC0gZWZmZWN0OiBOb1NjaGVkdWxlCiAgICBrZXk6IG5vZGUtcm9sZS5rdWJlcm5ldGVzLmlvL2NvbnRyb2wtcGxhbmUKICAgIG9wZXJhdG9yOiBFeGlzdHMKICAtIGVmZmVjdDogTm9FeGVjdXRlCiAgICBrZXk6IG5vZGUtcm9sZS5rdWJlcm5ldGVzLmlvL2V0Y2QKICAgIG9wZXJhdG9yOiBFeGlzdHMKICAtIGtleTogQ3JpdGljYWxBZGRvbnNPbmx5CiAgICBvcGVyYXRvcjogRXhpc3RzCg==
  kind: Secret
  metadata:
    annotations:
      farrier.io/remembered: extraEnv,extraTolerations,features,fleet.tolerations,webhook.tolerations
    labels:
      farrier.io/release: inline
      reconcile.fluxcd.io/watch: Enabled
    name: inline-farrier
    namespace: cattle-system
    ownerReferences:
    - apiVersion: helm.toolkit.fluxcd.io/v2
      controller: true
      kind: HelmRelease
      name: inline
      uid: 6f1c1c1e-52a3-4c0b-9d55-0c7f6f0a1b2c
