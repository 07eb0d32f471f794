apiVersion: v1
kind: Namespace
metadata:
  name: farrier-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
---
apiVersion: v1
kind: Namespace
metadata:
  name: cattle-system
  annotations:
    # Removing Farrier must not remove Rancher.
    kustomize.toolkit.fluxcd.io/prune: disabled
