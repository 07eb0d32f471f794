apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: rancher
  namespace: argocd
spec:
  project: default
  destination: {name: in-cluster, namespace: cattle-system}
  source:
    repoURL: https://releases.rancher.com/server-charts/stable
    chart: rancher
    targetRevision: 2.13.3
    helm:
      valuesObject:
        hostname: rancher.example.com
