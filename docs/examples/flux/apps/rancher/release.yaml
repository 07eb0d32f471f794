apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: rancher
  namespace: cattle-system
  labels:
    farrier.io/enabled: "true"
  annotations:
    farrier.io/profile: infra@sha256:defdfa97fff26805c8d1e6d4a32b0a5243b8656119048475ed2f38ce93397c52
spec:
  interval: 30m
  timeout: 10m
  chart:
    spec:
      chart: rancher
      version: 2.13.3
      sourceRef: {kind: HelmRepository, name: rancher}
  valuesFrom:
    # Only Farrier can resolve this, so Flux never goes on without it.
    - {kind: Secret, name: rancher-farrier}
  values:
    hostname: rancher.example.com
    features: harvester=false
    ingress:
      tls:
        # Put your certificate in the Secret tls-rancher-ingress.
        source: secret
