# flux bootstrap adds flux-system to this list. Give it --toleration-keys=dedicated.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - farrier.yaml
  - rancher.yaml
