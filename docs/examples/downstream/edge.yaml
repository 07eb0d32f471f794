# A cluster that Rancher provisions. Its only workers are a tainted pool.
apiVersion: provisioning.cattle.io/v1
kind: Cluster
metadata:
  name: edge
  namespace: fleet-default
spec:
  kubernetesVersion: v1.35.2+rke2r1
  cloudCredentialSecretName: cattle-global-data:cloud
  rkeConfig:
    machinePools:
      - name: servers
        quantity: 3
        controlPlaneRole: true
        etcdRole: true
        machineConfigRef: {kind: Amazonec2Config, name: edge-servers}
      - name: infra
        quantity: 2
        workerRole: true
        machineConfigRef: {kind: Amazonec2Config, name: edge-infra}
        labels: {pool: infra}
        taints:
          - {key: dedicated, value: infra, effect: NoSchedule}
