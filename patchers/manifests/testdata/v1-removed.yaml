apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: rancher
  namespace: cattle-system
spec:
  interval: 10m
  chart:
    spec:
      chart: rancher
      version: 2.13.3
      sourceRef: {kind: HelmRepository, name: rancher}
  valuesFrom:
    - {kind: Secret, name: private}
    - {kind: ConfigMap, name: more}
  values:
    extraEnv:
      - name: CATTLE_FEATURES
        value: "managed-system-upgrade-controller=true, legacy=false"
    extraTolerations: {}
    features: harvester=false
---
apiVersion: v1
kind: ConfigMap
metadata: {name: more}
data:
  values.yaml: |
    fleet: |
      debug: true
