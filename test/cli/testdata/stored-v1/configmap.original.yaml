apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: fleet
  namespace: cattle-fleet-system
spec:
  interval: 30m
  chart:
    spec:
      chart: fleet
      version: 0.11.3
      sourceRef: {kind: HelmRepository, name: charts}
  valuesFrom:
    - {kind: Secret, name: private}
    - {kind: ConfigMap, name: more}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: more, namespace: cattle-fleet-system}
data:
  values.yaml: |
    tolerations:
      - {key: edge, operator: Exists}
