apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: rancher
  namespace: flux-system
spec:
  # A release that arrives before the webhook is installed unpatched.
  dependsOn:
    - name: farrier
  interval: 10m
  retryInterval: 1m
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./apps/rancher
  prune: true
  wait: true
  timeout: 15m
