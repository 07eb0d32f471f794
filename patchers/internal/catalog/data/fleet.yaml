# The fields are described in ../product.go and ../workload.go.
name: fleet
namespace: cattle-fleet-system
lookalikes: "^(rancher-fleet|fleet-controller)$"
# FleetDM publishes a chart of the same name.
namesake: {versions: ">=1.0.0 <100.0.0", mark: fleetdm}
lastPatches: [0.10.16, 0.11.14, 0.12.19, 0.13.15, 0.14.10, 0.15.6, 0.16.1]

imageTags:
  - {key: image.tag}
ignored:
  extraTolerations: tolerations
  fleet.tolerations: tolerations
  gitjob.tolerations: tolerations
  fleetAgent.tolerations: tolerations

lists:
  - {key: tolerations}

workloads:
  - name: fleet-controller
    origin: chart
    kind: Deployment
    builtIn: [os]
    target: {name: "fleet-controller(-shard-.*)?"}
    match: {namespaces: [cattle-fleet-system], serviceAccount: fleet-controller, labels: app=fleet-controller}
    revisions:
      - {route: values, value: tolerations}

  - name: gitjob
    origin: chart
    kind: Deployment
    builtIn: [os]
    disabledBy: [gitops.enabled]
    target: {name: "gitjob(-shard-.*)?"}
    match: {namespaces: [cattle-fleet-system], serviceAccount: gitjob, labels: app=gitjob}
    revisions:
      - {route: values, value: tolerations}

  - name: helmops
    origin: chart
    kind: Deployment
    builtIn: [os]
    disabledBy: [helmops.enabled]
    target: {name: "helmops(-shard-.*)?"}
    match: {namespaces: [cattle-fleet-system], serviceAccount: helmops, labels: app=helmops}
    revisions:
      # Only with EXPERIMENTAL_HELM_OPS.
      - {versions: "0.12.x", route: values, value: tolerations, optional: true}
      - {versions: ">=0.13.0", route: values, value: tolerations}

  - name: fleet-cleanup-clusterregistrations
    origin: chart
    kind: Job
    builtIn: [os]
    disabledBy: [migrations.clusterRegistrationCleanup]
    target: {name: fleet-cleanup-clusterregistrations}
    match: {namespaces: [cattle-fleet-system], serviceAccount: fleet-controller, labels: app=fleet-job}
    revisions:
      - {versions: "<0.11.4", route: post-render, hook: true}
      - {versions: ">=0.11.4", route: values, value: tolerations, hook: true}

  - name: fleet-cleanup-gitrepo-jobs
    origin: chart
    kind: CronJob
    builtIn: [os]
    disabledBy: [migrations.gitrepoJobsCleanup, gitops.enabled]
    target: {name: fleet-cleanup-gitrepo-jobs}
    match: {namespaces: [cattle-fleet-system], serviceAccount: gitjob, labels: app=fleet-job}
    revisions:
      - {versions: "0.10.3", route: post-render, hook: true}
      - {versions: ">=0.10.4 <0.11.4", route: post-render}
      - {versions: ">=0.11.4", route: values, value: tolerations}

  - name: fleet-migrate-gitrepo-helm-url-regex
    origin: chart
    kind: Job
    builtIn: [os]
    disabledBy: [migrations.gitrepoHelmURLRegexMigration]
    target: {name: fleet-migrate-gitrepo-helm-url-regex}
    match: {namespaces: [cattle-fleet-system], serviceAccount: fleet-controller, labels: app=fleet-job}
    revisions:
      - {versions: "~0.12.15 || ~0.13.11 || ~0.14.6 || >=0.15.2", route: values, value: tolerations, hook: true}

  # From 0.12 the local cluster's agent copies fleet-controller's list.
  - name: fleet-agent
    role: fleet-agent
    builtIn: [os, uninitialized]
    match: {namespaces: [cattle-fleet-local-system, cattle-fleet-system], serviceAccount: fleet-agent, labels: app=fleet-agent}
    revisions:
      - {versions: "<0.12.0", kind: StatefulSet, route: admission}
      - {versions: ">=0.12.0", kind: Deployment, route: values, value: tolerations}

  # From 0.12 it copies fleet-controller's list too.
  - name: gitrepo-job
    kind: Job
    disabledBy: [gitops.enabled]
    match: {asJob: true, requesters: [gitjob], ownerKind: GitRepo}
    revisions:
      - {versions: "<0.10.4", route: admission, builtIn: [os]}
      - {versions: ">=0.10.4 <0.12.0", route: admission, builtIn: [os, uninitialized]}
      - {versions: ">=0.12.0", route: values, value: tolerations, builtIn: [os, uninitialized]}
