# None of these is pruned: a slip in Git must not uninstall Farrier. To do
# that, delete its HelmRelease with kubectl.
apiVersion: v1
kind: Namespace
metadata:
  name: farrier-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: farrier
  namespace: farrier-system
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  type: oci
  url: oci://{{ .Registry }}/charts
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: farrier
  namespace: farrier-system
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  interval: 30m
  chart:
    spec:
      chart: farrier
      {{ field 6 "version" .Version }}
      sourceRef: {kind: HelmRepository, name: farrier}
  # Nothing patches Farrier's own pods, so keep their placement in step with the profile.
  {{ field 2 "values" .Values }}
