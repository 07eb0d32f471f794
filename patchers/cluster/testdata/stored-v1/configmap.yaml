# What version 0.1.0 stored for a release in Git. Never regenerate it.
git:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      farrier.io/profile: control-plane
    labels:
      farrier.io/enabled: "true"
    name: configmap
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
    values:
      hostname: rancher.example.com
    valuesFrom:
    - kind: ConfigMap
      name: configmap
release:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      farrier.io/applied: '{"v":1,"edits":[{"path":["postRenderers"],"wrote":"94ab43540ca22e8b1ffb41de4051d6a7"}]}'
      farrier.io/profile: control-plane
    labels:
      farrier.io/enabled: "true"
    name: configmap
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
    values:
      hostname: rancher.example.com
    valuesFrom:
    - kind: ConfigMap
      name: configmap
    - kind: Secret
      name: configmap-farrier
      valuesKey: v1-f6cf3d338d25d9b3fd4a9fafafbec3ca
secret:
  apiVersion: v1
  data:
    v1-f6cf3d338d25d9b3fd4a9fafafbec3ca: ZXh0cmFFbnY6Ci0gbmFtZTogQ0FUVExFX0lNUE9SVEVEX0NMVVNURVJfVkVSU0lPTl9NQU5BR0VNRU5UCiAgdmFsdWU6ICJmYWxzZSIKZXh0cmFUb2xlcmF0aW9uczoKLSBrZXk6IG93bgogIG9wZXJhdG9yOiBFeGlzdHMKLSBlZmZlY3Q6IE5vU2NoZWR1bGUKICBrZXk6IG5vZGUtcm9sZS5rdWJlcm5ldGVzLmlvL2NvbnRyb2wtcGxhbmUKICBvcGVyYXRvcjogRXhpc3RzCi0gZWZmZWN0OiBOb0V4ZWN1dGUKICBrZXk6IG5vZGUtcm9sZS5rdWJlcm5ldGVzLmlvL2V0Y2QKICBvcGVyYXRvcjogRXhpc3RzCi0ga2V5OiBDcml0aWNhbEFkZG9uc09ubHkKICBvcGVyYXRvcjogRXhpc3RzCmZlYXR1cmVzOiBoYXJ2ZXN0ZXI9ZmFsc2UsbWFuYWdlZC1zeXN0ZW0tdXBncmFkZS1jb250cm9sbGVyPWZhbHNlCmZsZWV0OgogIHRvbGVyYXRpb25zOgogIC0ga2V5OiBvd24KICAgIG9wZXJhdG9yOiBFeGlzdHMKICAtIGVmZmVjdDogTm9TY2hlZHVsZQogICAga2V5OiBub2RlLXJvbGUua3ViZXJuZXRlcy5pby9jb250cm9sLXBsYW5lCiAgICBvcGVyYXRvcjogRXhpc3RzCiAgLSBlZmZlY3Q6IE5vRXhlY3V0ZQogICAga2V5OiBub2RlLXJvbGUua3ViZXJuZXRlcy5pby9ldGNkCiAgICBvcGVyYXRvcjogRXhpc3RzCiAgLSBrZXk6IENyaXRpY2FsQWRkb25zT25seQogICAgb3BlcmF0b3I6IEV4aXN0cwp3ZWJob29rOgogIHRvbGVyYXRpb25zOgogIC0ga2V5OiBvd24KICAgIG9wZXJhdG9yOiBFeGlzdHMKICAtIGVmZmVjdDogTm9TY2hlZHVsZQogICAga2V5OiBub2RlLXJvbGUua3ViZXJuZXRlcy5pby9jb250cm9sLXBsYW5lCiAgICBvcGVyYXRvcjogRXhpc3RzCiAgLSBlZmZlY3Q6IE5vRXhlY3V0ZQogICAga2V5OiBub2RlLXJvbGUua3ViZXJuZXRlcy5pby9ldGNkCiAgICBvcGVyYXRvcjogRXhpc3RzCiAgLSBrZXk6IENyaXRpY2FsQWRkb25zT25seQogICAgb3BlcmF0b3I6IEV4aXN0cwo=
  kind: Secret
  metadata:
    annotations:
      farrier.io/remembered: extraEnv,extraTolerations,features,fleet.tolerations,webhook.tolerations
    labels:
      farrier.io/release: configmap
      reconcile.fluxcd.io/watch: Enabled
    name: configmap-farrier
    namespace: cattle-system
    ownerReferences:
    - apiVersion: helm.toolkit.fluxcd.io/v2
      controller: true
      kind: HelmRelease
      name: configmap
      uid: 6f1c1c1e-52a3-4c0b-9d55-0c7f6f0a1b2c
valuesFrom: |
  features: harvester=false
  extraTolerations: [{key: own, operator: Exists}]
