apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: farrier
  namespace: farrier-system
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  type: oci
  # Where you pushed the chart.
  url: oci://registry.example.com/charts
