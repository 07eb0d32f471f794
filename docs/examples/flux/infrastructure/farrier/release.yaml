apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: farrier
  namespace: farrier-system
spec:
  interval: 30m
  chart:
    spec:
      chart: farrier
      version: 0.1.0
      sourceRef: {kind: HelmRepository, name: farrier, namespace: flux-system}
  values:
    image:
      repository: registry.example.com/farrier
    releaseNamespaces: [cattle-system]
    podAdmission:
      profile: infra
    # Nothing patches Farrier's own pods.
    tolerations:
      - {key: dedicated, operator: Equal, value: infra, effect: NoSchedule}
