apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: farrier
  namespace: farrier-system
  annotations:
    # A slip in Git must not uninstall it. To do that, delete it with kubectl.
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  interval: 30m
  chart:
    spec:
      chart: farrier
      version: 0.1.0
      sourceRef: {kind: HelmRepository, name: farrier}
  values:
    image:
      repository: registry.example.com/farrier
    releaseNamespaces: [cattle-system]
    podAdmission:
      profile: infra
    # Nothing patches Farrier's own pods.
    tolerations:
      - {key: dedicated, operator: Equal, value: infra, effect: NoSchedule}
