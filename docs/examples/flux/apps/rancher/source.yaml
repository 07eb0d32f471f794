apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: rancher
  namespace: cattle-system
spec:
  interval: 1h
  # Rancher's chart repository, or your mirror of it.
  url: https://charts.example.com/rancher
