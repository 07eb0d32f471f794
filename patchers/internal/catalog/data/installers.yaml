# What an installer itself runs for a release. The fields are described in ../workload.go.

# The Job of a HelmChart, which has that object's namespace and the service account helm-NAME.
helmInstall:
  name: helm-install
  kind: Job
  os: selector
  unreached: keep the HelmChart in kube-system and name it after its chart, so that pod admission knows its Job
  match:
    namespaces: [kube-system, cattle-system, cattle-fleet-system]
    serviceAccount: helm-(.*rancher.*|fleet|fleet-agent|fleet-crd)
    labels: helmcharts.helm.cattle.io/chart
  # With bootstrap: true.
  bootstrap:
    selector: {node-role.kubernetes.io/control-plane: "true"}
    builtIn: [not-ready, network-unavailable, uninitialized, critical-addons, etcd-any, control-plane-any]
