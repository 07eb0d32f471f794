# What version 0.1.0 stored for a release in Git. Never regenerate it.
git:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      farrier.io/profile: control-plane
    labels:
      farrier.io/enabled: "true"
    name: secret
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
    valuesFrom:
    - kind: Secret
      name: secret
release:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      farrier.io/applied: '{"v":1,"edits":[{"path":["postRenderers"],"wrote":"4856c72cbebfa2ebe3775a6f20d4b62f"}]}'
      farrier.io/profile: control-plane
    labels:
      farrier.io/enabled: "true"
    name: secret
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
    valuesFrom:
    - kind: Secret
      name: secret
    - kind: Secret
      name: secret-farrier
      valuesKey: v1-a0a4ebbb3f7570c406662efbc79a2c9e
secret:
  apiVersion: v1
  data:
    v1-a0a4ebbb3f7570c406662efbc79a2c9e: ZXh0cmFFbnY6Ci0gbmFtZTogVE9LRU4KICB2YWx1ZTogc2FtcGxlLXRva2VuCi0gbmFtZTogQ0FUVExFX0lNUE9SVEVEX0NMVVNURVJfVkVSU0lPTl9NQU5BR0VNRU5UCiAgdmFsdWU6ICJmYWxzZSIKZXh0cmFUb2xlcmF0aW9uczoKLSBlZmZlY3Q6IE5vU2NoZWR1bGUKICBrZXk6IG5vZGUtcm9sZS5rdWJlcm5ldGVzLmlvL2NvbnRyb2wtcGxhbmUKICBvcGVyYXRvcjogRXhpc3RzCi0gZWZmZWN0OiBOb0V4ZWN1dGUKICBrZXk6IG5vZGUtcm9sZS5rdWJlcm5ldGVzLmlvL2V0Y2QKICBvcGVyYXRvcjogRXhpc3RzCi0ga2V5OiBDcml0aWNhbEFkZG9uc09ubHkKICBvcGVyYXRvcjogRXhpc3RzCmZlYXR1cmVzOiBtYW5hZ2VkLXN5c3RlbS11cGdyYWRlLWNvbnRyb2xsZXI9ZmFsc2UKZmxlZXQ6IHwKICBkZWJ1ZzogdHJ1ZQogIHRvbGVyYXRpb25zOgogICAgLSBrZXk6IG5vZGUtcm9sZS5rdWJlcm5ldGVzLmlvL2NvbnRyb2wtcGxhbmUKICAgICAgb3BlcmF0b3I6IEV4aXN0cwogICAgICBlZmZlY3Q6IE5vU2NoZWR1bGUKICAgIC0ga2V5OiBub2RlLXJvbGUua3ViZXJuZXRlcy5pby9ldGNkCiAgICAgIG9wZXJhdG9yOiBFeGlzdHMKICAgICAgZWZmZWN0OiBOb0V4ZWN1dGUKICAgIC0ga2V5OiBDcml0aWNhbEFkZG9uc09ubHkKICAgICAgb3BlcmF0b3I6IEV4aXN0cwp3ZWJob29rOgogIHRvbGVyYXRpb25zOgogIC0gZWZmZWN0OiBOb1NjaGVkdWxlCiAgICBrZXk6IG5vZGUtcm9sZS5rdWJlcm5ldGVzLmlvL2NvbnRyb2wtcGxhbmUKICAgIG9wZXJhdG9yOiBFeGlzdHMKICAtIGVmZmVjdDogTm9FeGVjdXRlCiAgICBrZXk6IG5vZGUtcm9sZS5rdWJlcm5ldGVzLmlvL2V0Y2QKICAgIG9wZXJhdG9yOiBFeGlzdHMKICAtIGtleTogQ3JpdGljYWxBZGRvbnNPbmx5CiAgICBvcGVyYXRvcjogRXhpc3RzCg==
  kind: Secret
  metadata:
    annotations:
      farrier.io/remembered: extraEnv,extraTolerations,features,fleet.tolerations,webhook.tolerations
    labels:
      farrier.io/release: secret
      reconcile.fluxcd.io/watch: Enabled
    name: secret-farrier
    namespace: cattle-system
    ownerReferences:
    - apiVersion: helm.toolkit.fluxcd.io/v2
      controller: true
      kind: HelmRelease
      name: secret
      uid: 6f1c1c1e-52a3-4c0b-9d55-0c7f6f0a1b2c
valuesFrom: |
  hostname: rancher.example.com
  extraEnv: [{name: TOKEN, value: sample-token}]
  fleet: |
    debug: true
