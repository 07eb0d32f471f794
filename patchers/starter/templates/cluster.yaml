apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: farrier
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 1m
  sourceRef: {kind: GitRepository, name: flux-system}
  {{ field 2 "path" (print "./" .InRepository "/install") }}
  prune: true
  # Not ready until the webhooks are.
  wait: true
  timeout: 5m
---
# Name this one in the dependsOn of the Kustomization that applies Rancher or Fleet.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: farrier-profiles
  namespace: flux-system
spec:
  # The profiles need the CRD in Farrier's chart.
  dependsOn:
    - name: farrier
  interval: 10m
  retryInterval: 1m
  sourceRef: {kind: GitRepository, name: flux-system}
  {{ field 2 "path" (print "./" .InRepository "/profiles") }}
  prune: true
