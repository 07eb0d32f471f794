apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: rancher
  namespace: cattle-system
  annotations:
    farrier.io/profile: default@sha256:f8fa26178ccce96760a628c20856ee6847302a90b15cd7b43365695ddfa2fead
    farrier.io/managed: '{"v":1,"set":{"extraEnv":["CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT"],"features":["managed-system-upgrade-controller"],"fleet.tolerations":[],"webhook.tolerations":[]}}'
spec:
  interval: 30m
  chart:
    spec:
      chart: rancher
      version: 2.13.3
      sourceRef: {kind: HelmRepository, name: charts}
  values:
    hostname: rancher.example.com # public
    features: managed-system-upgrade-controller=false
    extraEnv:
      - name: CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT
        value: "false"
    fleet:
      tolerations: []
    webhook:
      tolerations: []
