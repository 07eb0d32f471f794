# This keeps Flux from applying the folders below by accident. A cluster
# without Farrier would refuse a profile, and all that is applied with it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: []
