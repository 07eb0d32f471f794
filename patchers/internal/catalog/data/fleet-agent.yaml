# The fields are described in ../product.go, ../value.go and ../workload.go.
name: fleet-agent
namespace: cattle-fleet-system
lastPatches: [0.10.16, 0.11.14, 0.12.19, 0.13.15, 0.14.10, 0.15.6, 0.16.1]

imageTags:
  - {key: image.tag}
ignored:
  nodeSelector: fleetAgent.nodeSelector
  tolerations: fleetAgent.tolerations
  extraTolerations: fleetAgent.tolerations

values:
  - {key: fleetAgent.tolerations, field: tolerations, own: true}
  - {key: kubectl.tolerations, field: tolerations, default: [uninitialized]}
  - {key: fleetAgent.nodeSelector, field: nodeSelector}
  - {key: kubectl.nodeSelector, field: nodeSelector}

workloads:
  # Once it has registered, Fleet's controller deploys it anew from its Cluster object.
  - name: fleet-agent
    origin: chart
    main: true
    takenOver: {builtIn: [os, uninitialized], field: spec.agentTolerations}
    os: selector
    fedBy: [{key: fleetAgent.tolerations}, {key: fleetAgent.nodeSelector}]
    role: fleet-agent
    builtIn: [os]
    target: {name: fleet-agent}
    match: {namespaces: [cattle-fleet-local-system, cattle-fleet-system], serviceAccount: fleet-agent, labels: app=fleet-agent}
    revisions:
      - {versions: "<0.12.0", kind: StatefulSet}
      - {versions: ">=0.12.0", kind: Deployment}

  - name: patch-fleet-sa
    origin: chart
    kind: Job
    builtIn: [os]
    os: selector
    fedBy: [{key: kubectl.tolerations}, {key: kubectl.nodeSelector}]
    target: {name: patch-fleet-sa}
    match: {namespaces: [cattle-fleet-system], serviceAccount: fleet-agent, labels: "!app"}
    revisions:
      - {versions: "<0.11.8 || >=0.12.0 <0.12.3", hook: true}
