apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: rancher
  namespace: flux-system
spec:
  # The profile needs the CRD in Farrier's chart.
  dependsOn:
    - name: farrier
  interval: 10m
  retryInterval: 1m
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./apps/rancher
  prune: true
  # With wait: true, the fix for a held release would wait for the whole timeout.
  wait: false
