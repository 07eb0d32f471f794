# The fields are described in ../product.go and ../workload.go.
name: fleet-agent
namespace: cattle-fleet-system
lastPatches: [0.10.16, 0.11.14, 0.12.19, 0.13.15, 0.14.10, 0.15.6, 0.16.1]

imageTags:
  - {key: image.tag}
sensitive: [token]
ignored:
  tolerations: fleetAgent.tolerations
  extraTolerations: fleetAgent.tolerations

lists:
  - {key: fleetAgent.tolerations}
  - {key: kubectl.tolerations, default: [uninitialized]}

workloads:
  # Once it has registered, Fleet's controller deploys it anew from its Cluster object.
  - name: fleet-agent
    origin: chart
    takenOver: true
    role: fleet-agent
    builtIn: [os]
    target: {name: fleet-agent}
    match: {namespaces: [cattle-fleet-local-system, cattle-fleet-system], serviceAccount: fleet-agent, labels: app=fleet-agent}
    revisions:
      - {versions: "<0.12.0", kind: StatefulSet, route: values, value: fleetAgent.tolerations}
      - {versions: ">=0.12.0", kind: Deployment, route: values, value: fleetAgent.tolerations}

  - name: patch-fleet-sa
    origin: chart
    kind: Job
    builtIn: [os]
    target: {name: patch-fleet-sa}
    match: {namespaces: [cattle-fleet-system], serviceAccount: fleet-agent, labels: "!app"}
    revisions:
      - {versions: "<0.11.8 || >=0.12.0 <0.12.3", route: values, value: kubectl.tolerations, hook: true}
