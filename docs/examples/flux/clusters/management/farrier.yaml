apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: farrier
  namespace: flux-system
spec:
  interval: 10m
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./infrastructure/farrier
  prune: true
  # Not ready until the webhook is.
  wait: true
  timeout: 5m
  retryInterval: 1m
