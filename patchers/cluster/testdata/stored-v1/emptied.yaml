# What version 0.1.0 stored for a release in Git. Never regenerate it.
git:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      farrier.io/profile: default
    labels:
      farrier.io/enabled: "true"
    name: emptied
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
release:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      farrier.io/applied: '{"v":1}'
      farrier.io/profile: default
    labels:
      farrier.io/enabled: "true"
    name: emptied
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
    - kind: Secret
      name: emptied-farrier
      valuesKey: v1-905d2ea75eaa1cd10a270ecdb38b3cb2
secret:
  apiVersion: v1
  data:
    v1-905d2ea75eaa1cd10a270ecdb38b3cb2: ZXh0cmFFbnY6Ci0gbmFtZTogQ0FUVExFX0lNUE9SVEVEX0NMVVNURVJfVkVSU0lPTl9NQU5BR0VNRU5UCiAgdmFsdWU6ICJmYWxzZSIKZmVhdHVyZXM6IG1hbmFnZWQtc3lzdGVtLXVwZ3JhZGUtY29udHJvbGxlcj1mYWxzZQpmbGVldDoKICB0b2xlcmF0aW9uczogW10Kd2ViaG9vazoKICB0b2xlcmF0aW9uczogW10K
  kind: Secret
  metadata:
    annotations:
      farrier.io/remembered: extraEnv,extraTolerations,features,fleet.tolerations,webhook.tolerations
    labels:
      farrier.io/release: emptied
      reconcile.fluxcd.io/watch: Enabled
    name: emptied-farrier
    namespace: cattle-system
    ownerReferences:
    - apiVersion: helm.toolkit.fluxcd.io/v2
      controller: true
      kind: HelmRelease
      name: emptied
      uid: 6f1c1c1e-52a3-4c0b-9d55-0c7f6f0a1b2c
