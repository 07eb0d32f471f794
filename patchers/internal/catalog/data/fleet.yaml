# The fields are described in ../product.go, ../value.go and ../workload.go.
name: fleet
namespace: cattle-fleet-system
lookalikes: "^(rancher-fleet|fleet-controller)$"
# FleetDM publishes a chart of the same name.
homonym: {versions: ">=1.0.0 <100.0.0", mark: fleetdm}
lastPatches: [0.10.16, 0.11.14, 0.12.19, 0.13.15, 0.14.10, 0.15.6, 0.16.1]

imageTags:
  - {key: image.tag}
ignored:
  gitjob.nodeSelector: nodeSelector
  extraTolerations: tolerations
  fleet.tolerations: tolerations
  gitjob.tolerations: tolerations
  fleetAgent.tolerations: tolerations

values:
  - {key: tolerations, field: tolerations, own: true}
  - {key: nodeSelector, field: nodeSelector}
  - {key: affinity, field: affinity}
  - {key: priorityClassName, field: priorityClassName}

workloads:
  - name: fleet-controller
    origin: chart
    main: true
    kind: Deployment
    os: selector
    shards: shards
    fedBy: [{key: tolerations}, {key: nodeSelector}, {key: affinity, versions: ">=0.14.0"}, {key: priorityClassName}]
    builtIn: [os]
    target: {name: "fleet-controller(-shard-.*)?"}
    match: {namespaces: [cattle-fleet-system], serviceAccount: fleet-controller, labels: app=fleet-controller}
    revisions:
      - {versions: "*"}

  - name: gitjob
    origin: chart
    kind: Deployment
    os: selector
    shards: shards
    fedBy: [{key: tolerations}, {key: nodeSelector}, {key: affinity, versions: ">=0.14.0"}, {key: priorityClassName}]
    builtIn: [os]
    disabledBy: [gitops.enabled]
    target: {name: "gitjob(-shard-.*)?"}
    match: {namespaces: [cattle-fleet-system], serviceAccount: gitjob, labels: app=gitjob}
    revisions:
      - {versions: "*"}

  - name: helmops
    origin: chart
    kind: Deployment
    os: selector
    shards: shards
    fedBy: [{key: tolerations}, {key: nodeSelector}, {key: affinity, versions: ">=0.14.0"}, {key: priorityClassName}]
    builtIn: [os]
    disabledBy: [helmops.enabled]
    target: {name: "helmops(-shard-.*)?"}
    match: {namespaces: [cattle-fleet-system], serviceAccount: helmops, labels: app=helmops}
    revisions:
      # Only with EXPERIMENTAL_HELM_OPS.
      - {versions: "0.12.x", optional: true}
      - {versions: ">=0.13.0"}

  - name: fleet-cleanup-clusterregistrations
    origin: chart
    kind: Job
    builtIn: [os]
    os: selector
    fedBy: [{key: tolerations, versions: ">=0.11.4"}]
    disabledBy: [migrations.clusterRegistrationCleanup]
    target: {name: fleet-cleanup-clusterregistrations}
    match: {namespaces: [cattle-fleet-system], serviceAccount: fleet-controller, labels: app=fleet-job}
    revisions:
      - {versions: "*", hook: true}

  - name: fleet-cleanup-gitrepo-jobs
    origin: chart
    kind: CronJob
    builtIn: [os]
    os: selector
    fedBy: [{key: tolerations, versions: ">=0.11.4"}]
    disabledBy: [migrations.gitrepoJobsCleanup, gitops.enabled]
    target: {name: fleet-cleanup-gitrepo-jobs}
    match: {namespaces: [cattle-fleet-system], serviceAccount: gitjob, labels: app=fleet-job}
    revisions:
      - {versions: "0.10.3", hook: true}
      - {versions: ">=0.10.4"}

  - name: fleet-migrate-gitrepo-helm-url-regex
    origin: chart
    kind: Job
    builtIn: [os]
    os: selector
    fedBy: [{key: tolerations}]
    disabledBy: [migrations.gitrepoHelmURLRegexMigration]
    target: {name: fleet-migrate-gitrepo-helm-url-regex}
    match: {namespaces: [cattle-fleet-system], serviceAccount: fleet-controller, labels: app=fleet-job}
    revisions:
      - {versions: "~0.12.15 || ~0.13.11 || ~0.14.6 || >=0.15.2", hook: true}

  - name: fleet-agent
    role: fleet-agent
    os: selector
    fedBy: [{key: tolerations, versions: ">=0.12.0", through: fleet-controller}]
    builtIn: [os, uninitialized]
    match: {namespaces: [cattle-fleet-local-system, cattle-fleet-system], serviceAccount: fleet-agent, labels: app=fleet-agent}
    revisions:
      - {versions: "<0.12.0", kind: StatefulSet}
      - {versions: ">=0.12.0", kind: Deployment}

  - name: gitrepo-job
    kind: Job
    os: selector
    fedBy:
      - {key: tolerations, versions: ">=0.12.0", through: fleet-controller}
      - {key: nodeSelector, versions: ">=0.15.2", through: fleet-controller}
    disabledBy: [gitops.enabled]
    match: {asJob: true, requesters: [gitjob], ownerKind: GitRepo}
    revisions:
      - {versions: "<0.10.4", builtIn: [os]}
      - {versions: ">=0.10.4", builtIn: [os, uninitialized]}
