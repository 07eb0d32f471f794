# What version 0.1.0 stored for a release in Git. Never regenerate it.
git:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations: {}
    labels:
      farrier.io/enabled: 'true'
    name: overruled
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
    interval: 1h
    values:
      features: managed-system-upgrade-controller=true
release:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      farrier.io/applied: '{"v":1,"edits":[{"path":["values","features"],"was":["managed-system-upgrade-controller=true"],"wrote":"7725c6fe7853ed573dcc1dbc7438f640"}]}'
    labels:
      farrier.io/enabled: 'true'
    name: overruled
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
    interval: 1h
    values:
      features: managed-system-upgrade-controller=false
    valuesFrom:
    - kind: Secret
      name: overruled-farrier
      valuesKey: v1-5d53c1c527ca3f058ae9b498f352caf5
secret:
  apiVersion: v1
  data:
    v1-5d53c1c527ca3f058ae9b498f352caf5: ZXh0cmFFbnY6Ci0gbmFtZTogQ0FUVExFX0lNUE9SVEVEX0NMVVNURVJfVkVSU0lPTl9NQU5BR0VNRU5UCiAgdmFsdWU6ICJmYWxzZSIK
  kind: Secret
  metadata:
    annotations:
      farrier.io/remembered: extraEnv,features
    labels:
      farrier.io/release: overruled
      reconcile.fluxcd.io/watch: Enabled
    name: overruled-farrier
    namespace: cattle-system
    ownerReferences:
    - apiVersion: helm.toolkit.fluxcd.io/v2
      controller: true
      kind: HelmRelease
      name: overruled
      uid: 8af5de15-4cc6-4805-a923-44f9e2aa46e6
