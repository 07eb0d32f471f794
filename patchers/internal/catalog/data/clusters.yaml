# The fields of Cluster objects that place pods. They are described in ../clusters.go.

# Rancher's defaults for the settings cluster-agent-default-affinity and
# fleet-agent-default-affinity, and Fleet's own. A Cluster's affinity replaces them.
affinities:
  cluster-agent:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{key: kubernetes.io/os, operator: NotIn, values: [windows]}]
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          preference: {matchExpressions: [{key: node-role.kubernetes.io/controlplane, operator: In, values: ["true"]}]}
        - weight: 100
          preference: {matchExpressions: [{key: node-role.kubernetes.io/control-plane, operator: In, values: ["true"]}]}
        - weight: 1
          preference: {matchExpressions: [{key: cattle.io/cluster-agent, operator: In, values: ["true"]}]}
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm:
            labelSelector: {matchExpressions: [{key: app, operator: In, values: [cattle-cluster-agent]}]}
            topologyKey: kubernetes.io/hostname
  fleet-agent:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 1
          preference: {matchExpressions: [{key: fleet.cattle.io/agent, operator: In, values: ["true"]}]}

customizations:
  cattle-cluster-agent:
    tolerations: clusterAgentDeploymentCustomization.appendTolerations
    affinity: clusterAgentDeploymentCustomization.overrideAffinity
    default: cluster-agent
  fleet-agent:
    tolerations: fleetAgentDeploymentCustomization.appendTolerations
    affinity: fleetAgentDeploymentCustomization.overrideAffinity
    default: fleet-agent
  rancher-webhook:
    tolerations: webhookDeploymentCustomization.appendTolerations
    affinity: webhookDeploymentCustomization.overrideAffinity
    versions: ">=2.15.0"

downstream: [cattle-cluster-agent, fleet-agent, rancher-webhook, helm-operation]
fleet: {tolerations: agentTolerations, affinity: agentAffinity, default: fleet-agent}

# The names of the management Clusters from which Rancher generates the provisioning ones.
managementNames: "c-[a-z0-9]{5}|local"
# In these versions, the provisioning Cluster of an imported cluster only seeds the management one.
seedVersions: ">=2.11.0"
