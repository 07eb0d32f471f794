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
      sourceRef:
        kind: HelmRepository
        name: fleet
  values:
    # Before 0.11.4 this does not reach the cleanup jobs.
    tolerations:
      - key: dedicated
        value: infra
        effect: NoSchedule
