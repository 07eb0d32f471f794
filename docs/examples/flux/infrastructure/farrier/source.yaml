apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: farrier
  namespace: flux-system
spec:
  type: oci
  # Where you pushed the chart.
  url: oci://registry.example.com/charts
