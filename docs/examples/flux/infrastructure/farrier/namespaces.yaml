apiVersion: v1
kind: Namespace
metadata:
  name: farrier-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    # The chart's pre-delete check runs here, after Flux has pruned.
    kustomize.toolkit.fluxcd.io/prune: disabled
---
# Farrier's chart puts a Role in each release namespace, so it comes first.
apiVersion: v1
kind: Namespace
metadata:
  name: cattle-system
  annotations:
    # Removing Farrier must not remove Rancher.
    kustomize.toolkit.fluxcd.io/prune: disabled
