# Apply this in Rancher's cluster. It sends the folder admission/ to the
# downstream clusters that carry the label.
apiVersion: fleet.cattle.io/v1alpha1
kind: GitRepo
metadata:
  name: farrier-admission
  namespace: fleet-default
spec:
  repo: https://git.example.com/platform/clusters
  branch: main
  paths: [downstream/admission]
  targets:
    - clusterSelector:
        matchLabels: {pools: infra}
