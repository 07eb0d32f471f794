# What version 0.1.0 stored for a release in Git. Never regenerate it.
git:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations: {}
    labels:
      farrier.io/enabled: 'true'
    name: repaired-secret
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
    valuesFrom:
    - kind: Secret
      name: repaired-secret
release:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    annotations:
      farrier.io/applied: '{"v":1}'
    labels:
      farrier.io/enabled: 'true'
    name: repaired-secret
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
    valuesFrom:
    - kind: Secret
      name: repaired-secret
    - kind: Secret
      name: repaired-secret-farrier
      valuesKey: v1-36f7792ebee1193cfe45fd61828f048f
secret:
  apiVersion: v1
  data:
    v1-36f7792ebee1193cfe45fd61828f048f: ZXh0cmFFbnY6Ci0gbmFtZTogQ0FUVExFX0lNUE9SVEVEX0NMVVNURVJfVkVSU0lPTl9NQU5BR0VNRU5UCiAgdmFsdWU6ICJmYWxzZSIKZXh0cmFUb2xlcmF0aW9uczogW10KZmVhdHVyZXM6IGhhcnZlc3Rlcj1mYWxzZSxsZWdhY3k9ZmFsc2UsbWFuYWdlZC1zeXN0ZW0tdXBncmFkZS1jb250cm9sbGVyPWZhbHNlCg==
  kind: Secret
  metadata:
    annotations:
      farrier.io/remembered: extraEnv,features
    labels:
      farrier.io/release: repaired-secret
      reconcile.fluxcd.io/watch: Enabled
    name: repaired-secret-farrier
    namespace: cattle-system
    ownerReferences:
    - apiVersion: helm.toolkit.fluxcd.io/v2
      controller: true
      kind: HelmRelease
      name: repaired-secret
      uid: 7ca31cc8-7947-41e3-aa68-263916fe1a8c
valuesFrom: 'features: "harvester=false, legacy=false"'
