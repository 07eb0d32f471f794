# What version 0.1.0 stored for a release in Git. Never regenerate it.
git:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations: {}
    labels:
      farrier.io/enabled: 'true'
    name: repaired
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
      features: harvester=false, legacy=false
release:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      farrier.io/applied: '{"v":1,"edits":[{"path":["values","features"],"was":["harvester=false, legacy=false"],"wrote":"62c03c302878199ee986ccce2a436926"}]}'
    labels:
      farrier.io/enabled: 'true'
    name: repaired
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
      features: harvester=false,legacy=false,managed-system-upgrade-controller=false
    valuesFrom:
    - kind: Secret
      name: repaired-farrier
      valuesKey: v1-ec5debe61f6761f832080eb1d595614f
secret:
  apiVersion: v1
  data:
    v1-ec5debe61f6761f832080eb1d595614f: ZXh0cmFFbnY6Ci0gbmFtZTogQ0FUVExFX0lNUE9SVEVEX0NMVVNURVJfVkVSU0lPTl9NQU5BR0VNRU5UCiAgdmFsdWU6ICJmYWxzZSIK
  kind: Secret
  metadata:
    annotations:
      farrier.io/remembered: extraEnv,features
    labels:
      farrier.io/release: repaired
      reconcile.fluxcd.io/watch: Enabled
    name: repaired-farrier
    namespace: cattle-system
    ownerReferences:
    - apiVersion: helm.toolkit.fluxcd.io/v2
      controller: true
      kind: HelmRelease
      name: repaired
      uid: a066da10-e40a-45bd-8661-dc436f5153a4
