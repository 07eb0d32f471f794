# The fields are described in ../product.go, ../value.go and ../workload.go.
name: rancher
namespace: cattle-system
aliases: [rancher-prime]
lookalikes: "^rancher-(stable|latest|alpha|server|deployment|chart|manager)$"
lastPatches: [2.9.12, 2.10.12, 2.11.16, 2.12.12, 2.13.8, 2.14.4, 2.15.0]

imageTags:
  - {key: rancherImageTag}
  - {key: image.tag, versions: ">=2.12.3"}
ignored:
  tolerations: extraTolerations
  postDelete.tolerations: extraTolerations
  preUpgrade.tolerations: extraTolerations
  global.tolerations: extraTolerations
  env: extraEnv
  nodeSelector: the profile's nodeSelector
  affinity: extraNodeSelectorTerms
  postDelete.nodeSelector: the profile's nodeSelector
  preUpgrade.nodeSelector: the profile's nodeSelector

values:
  - {key: extraTolerations, field: tolerations, own: true}
  - {key: fleet.tolerations, field: tolerations, configKey: fleet}
  - {key: webhook.tolerations, field: tolerations, configKey: rancher-webhook}
  - {key: extraNodeSelectorTerms, field: nodeSelector, expressions: true}
  - {key: fleet.nodeSelector, field: nodeSelector, configKey: fleet}
  - {key: webhook.nodeSelector, field: nodeSelector, configKey: rancher-webhook}
  - {key: fleet.affinity, field: affinity, configKey: fleet}
  - {key: webhook.affinity, field: affinity, configKey: rancher-webhook}
  - {key: priorityClassName, field: priorityClassName, overriddenBy: [fleet.priorityClassName, webhook.priorityClassName]}
priorityClass: rancher-critical
nameOverride: nameOverride
extraObjects: extraObjects

env:
  leading: [CATTLE_NAMESPACE, CATTLE_PEER_SERVICE]
  byValue:
    agentTLSMode: [CATTLE_AGENT_TLS_MODE]
    bootstrapPassword: [CATTLE_BOOTSTRAP_PASSWORD]
    noDefaultAdmin: [CATTLE_NO_DEFAULT_ADMIN]
    proxy: [HTTP_PROXY, HTTPS_PROXY, NO_PROXY]
    systemDefaultRegistry: [CATTLE_SYSTEM_DEFAULT_REGISTRY]
    useBundledSystemChart: [CATTLE_SYSTEM_CATALOG]

upgradeController:
  flag: managed-system-upgrade-controller
  setting: imported-cluster-version-management
  settingEnv: CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT
  settingVersions: ">=2.11.0"
  uninstallVersions: ">=2.11.0"

controlPlaneSelectors:
  - {selector: node-role.kubernetes.io/control-plane=true, versions: ">=2.10.0"}
  - {selector: node-role.kubernetes.io/controlplane=true, versions: ">=2.11.0"}

features:
  aggregated-roletemplates: ">=2.11.0"
  auth: "<2.16.0"
  clean-stale-secrets: ">=2.9.6 <2.10.0 || >=2.10.2"
  cluster-agent-scheduling-customization: ">=2.11.0"
  cluster-autoscaling: ">=2.13.0"
  cluster-shell: ">=2.15.0"
  consistent-hashing-cluster-ownership: ">=2.14.0"
  continuous-delivery: "*"
  crt-token-ttl-rotation: ">=2.13.8 <2.14.0 || >=2.14.4"
  embedded-cluster-api: "<2.14.0"
  ext-kubeconfigs: "2.12.x"
  ext-tokens: "2.12.x"
  fleet: "*"
  harvester: "*"
  harvester-baremetal-container-workload: "*"
  hide-local-auth-provider: ">=2.15.0"
  imperative-api-extension: "2.11.x"
  imported-day-2-ops: ">=2.15.0"
  istio-virtual-service-ui: "*"
  legacy: "*"
  managed-system-upgrade-controller: ">=2.10.0"
  multi-cluster-management: "*"
  multi-cluster-management-agent: "*"
  node-shell: ">=2.15.0"
  oidc-provider: ">=2.12.0"
  pod-shell: ">=2.15.0"
  provisioningprebootstrap: ">=2.9.3"
  provisioningv2: "*"
  provisioningv2-fleet-workspace-back-population: "*"
  rancher-scc-registration-extension: ">=2.12.0"
  rke1-custom-node-cleanup: "<2.15.0"
  rke1-ui: "<2.15.0"
  rke2: "*"
  scim: ">=2.14.0"
  token-hashing: "*"
  turtles: ">=2.13.0"
  ui-sql-cache: "<2.16.0"
  uiextension: "*"
  unsupported-storage-drivers: "*"
  v2prov-etcd-snapshot-backpopulate: ">=2.11.0"
  v3-public: ">=2.14.0"

conflicts:
  - flag: rke2
    unlessOff: [v2prov-etcd-snapshot-backpopulate, provisioningv2]
    versions: ">=2.11.0"
    effect: Rancher indexes the ETCDSnapshot resource that it no longer installs, and dies at start

workloads:
  - name: rancher
    origin: chart
    role: server
    main: true
    kind: Deployment
    os: affinity
    suffix: ""
    replicas:
      key: replicas
      default: 3
      antiAffinity: antiAffinity
      topologyKey: topologyKey
      hostPorts: {hostPort: "*", hostNetwork: "~2.12.6 || >=2.13.2"}
    fedBy:
      - {key: extraTolerations, versions: ">=2.9.6"}
      - {key: extraNodeSelectorTerms, versions: ">=2.10.7"}
      - {key: priorityClassName}
    builtIn: [os]
    # Its name follows the release's; these labels are on it under any name.
    target: {labelSelector: "app,chart,heritage,release"}
    match: {namespaces: [cattle-system], serviceAccount: ".*rancher.*", labels: "app,release,!heritage"}
    revisions:
      - {versions: "*"}

  - name: rancher-post-delete
    origin: chart
    kind: Job
    suffix: -post-delete
    disabledBy: [postDelete.enabled]
    target: {name: ".*-post-delete", annotationSelector: helm.sh/hook=post-delete}
    match: {namespaces: [cattle-system], serviceAccount: ".*rancher.*-post-delete"}
    revisions:
      - {versions: "*", hook: true}

  - name: rancher-pre-upgrade
    origin: chart
    kind: Job
    suffix: -pre-upgrade
    target: {name: ".*-pre-upgrade", annotationSelector: helm.sh/hook=pre-upgrade}
    match: {namespaces: [cattle-system], serviceAccount: ".*rancher.*-pre-upgrade"}
    revisions:
      - {versions: ">=2.12.0", hook: true}

  - name: helm-operation
    kind: Pod
    role: helm-operation
    os: selector
    match:
      namespaces: [cattle-system]
      generateName: helm-operation-
      labels: pod-impersonation.cattle.io/token
      requesters: [rancher, cattle-cluster-agent]
      ownerKind: ClusterRole
    revisions:
      - {versions: "<2.10.0", builtIn: [os, controlplane-true, etcd-true, uninitialized]}
      - {versions: "2.10.x", taintCopy: always, builtIn: [os, controlplane-true, etcd-true, uninitialized]}
      - {versions: ">=2.11.0", taintCopy: always, builtIn: [os, controlplane-true, control-plane-any, etcd-any, uninitialized]}

  - name: dashboard-shell
    kind: Pod
    os: selector
    optional: true
    match:
      namespaces: [cattle-system]
      generateName: dashboard-shell-
      labels: pod-impersonation.cattle.io/token
      requesters: [rancher, cattle-cluster-agent]
      ownerKind: ClusterRole
    revisions:
      - {versions: "<2.11.6", builtIn: [os, controlplane-true, etcd-true]}
      - {versions: ">=2.11.6", builtIn: [os, controlplane-true, control-plane-true, etcd-true]}

  - name: rancher-webhook
    kind: Deployment
    os: selector
    fedBy:
      - {key: webhook.tolerations}
      - {key: webhook.nodeSelector}
      - {key: webhook.affinity, versions: ">=2.15.0"}
      - {key: priorityClassName}
    builtIn: [os]
    match: {namespaces: [cattle-system], serviceAccount: rancher-webhook}
    revisions:
      - {versions: "<2.10.0"}
      - {versions: ">=2.10.0 <2.15.0", taintCopy: once}
      - {versions: ">=2.15.0", clusterField: webhookDeploymentCustomization.appendTolerations}

  # Replaces Fleet's row: Rancher registers the local cluster itself, so no
  # Fleet value gets to the agent.
  - name: fleet-agent
    role: fleet-agent
    os: selector
    removedBy: [[fleet, multi-cluster-management]]
    builtIn: [os, uninitialized]
    match: {namespaces: [cattle-fleet-local-system, cattle-fleet-system], serviceAccount: fleet-agent, labels: app=fleet-agent}
    revisions:
      - {versions: "<2.11.0", kind: StatefulSet}
      - {versions: "2.11.x", kind: Deployment}
      - {versions: ">=2.12.0", kind: Deployment, taintCopy: always}

  - name: capi-controller-manager
    kind: Deployment
    fedBy: [{key: priorityClassName, versions: "<2.13.0"}]
    match: {namespaces: [cattle-provisioning-capi-system, cattle-capi-system], serviceAccount: capi-manager}
    revisions:
      - {versions: "<2.10.0", os: selector, removedBy: [[embedded-cluster-api]], builtIn: [os, controlplane-true, control-plane-any, master, etcd-any]}
      # The copied list replaces the chart's role tolerations.
      - {versions: ">=2.10.0 <2.13.0", os: selector, removedBy: [[embedded-cluster-api]], taintCopy: once, builtIn: [os, controlplane-true, control-plane-any, master, etcd-any]}
      - {versions: "2.13.x", removedBy: [[turtles, embedded-cluster-api]], builtIn: [master, control-plane]}
      - {versions: ">=2.14.0", removedBy: [[turtles]], builtIn: [master, control-plane]}

  - name: rancher-provisioning-capi-patch-sa
    kind: Job
    os: selector
    removedBy: [[embedded-cluster-api]]
    builtIn: [os]
    match: {namespaces: [cattle-provisioning-capi-system], serviceAccount: rancher-provisioning-capi-patch-sa}
    revisions:
      - {versions: "<2.13.0"}
      # Only with turtles=false.
      - {versions: "2.13.x", taintCopy: once, optional: true}

  - name: rancher-turtles-controller-manager
    kind: Deployment
    removedBy: [[turtles]]
    builtIn: [master, control-plane]
    match: {namespaces: [cattle-turtles-system], serviceAccount: rancher-turtles-manager}
    revisions:
      - {versions: ">=2.13.0"}

  - name: rancher-turtles-cleanup
    kind: Job
    removedBy: [[turtles]]
    match: {namespaces: [cattle-turtles-system], serviceAccount: "(pre|post)-(upgrade|delete)-job"}
    revisions:
      - {versions: ">=2.13.0"}

  - name: rke2-machineconfig-cleanup-cronjob
    kind: CronJob
    # Tenants write to these namespaces, so only the requester proves anything.
    match: {asJob: true, namespaces: [fleet-default, fleet-local], serviceAccount: rke2-machineconfig-cleanup-sa, requesters: [rancher]}
    revisions:
      - {versions: ">=2.9.2"}

  - name: machine-provision
    kind: Job
    optional: true
    match: {asJob: true, labels: rke.cattle.io/infra-machine-name, requesters: [rancher]}
    revisions:
      - {versions: "*"}

  - name: rancher-scc-operator
    kind: Deployment
    optional: true
    match: {namespaces: [cattle-scc-system], serviceAccount: rancher-scc-operator-sa}
    revisions:
      - {versions: ">=2.12.1"}

  - name: hosted-cluster-operator
    kind: Deployment
    fedBy: [{key: priorityClassName}]
    os: selector
    removedBy: [[multi-cluster-management]]
    optional: true
    builtIn: [os]
    match: {namespaces: [cattle-system], serviceAccount: "(aks|ali|eks|gke)-operator"}
    revisions:
      - {versions: "<2.10.0"}
      - {versions: ">=2.10.0", taintCopy: once}

  - name: api-extension
    kind: Deployment
    optional: true
    match: {namespaces: [cattle-system], serviceAccount: api-extension}
    revisions:
      - {versions: ">=2.11.0"}

  - name: system-upgrade-controller
    kind: Deployment
    role: upgrade-controller
    os: affinity
    optional: true
    builtIn: [everything]
    # The pods that it starts for a Plan carry its label too.
    match: {namespaces: [cattle-system], serviceAccount: system-upgrade-controller, labels: "upgrade.cattle.io/controller,!upgrade.cattle.io/plan"}
    revisions:
      - {versions: "*"}

  - name: cattle-cluster-agent
    origin: downstream
    role: cluster-agent
    kind: Deployment
    os: affinity
    match: {namespaces: [cattle-system], serviceAccount: cattle, labels: app=cattle-cluster-agent}
    revisions:
      - {versions: "<2.12.0", taintCopy: lasting, builtIn: [controlplane-true, control-plane-any, master-any]}
      - {versions: ">=2.12.0", taintCopy: lasting, builtIn: [controlplane-true, control-plane-any]}

  - name: cattle-cleanup
    origin: downstream
    kind: Job
    revisions:
      - {versions: "*"}

  - name: kube-api-auth
    origin: downstream
    kind: DaemonSet
    builtIn: [everything]
    revisions:
      - {versions: "*"}

  - name: cattle-node-agent
    origin: downstream
    kind: DaemonSet
    builtIn: [everything]
    revisions:
      - {versions: "<2.12.0"}

  - name: system-agent-upgrader
    origin: downstream
    kind: Job
    builtIn: [everything]
    revisions:
      - {versions: "*"}

# The Fleet chart that each release installs. Its workloads count as Rancher's.
bundle:
  product: fleet
  under: fleet
  passes: [priorityClassName]
  taintCopyVersions: ">=2.10.0"
  # Rancher switches Fleet back on while it manages other clusters.
  removedBy: [fleet, multi-cluster-management]
  switches: {gitops.enabled: continuous-delivery}
  charts:
    2.9.0: 104.0.0+up0.10.0
    2.9.1: 104.0.1+up0.10.1
    2.9.2: 104.0.2+up0.10.2
    2.9.3: 104.1.0+up0.10.4
    2.9.4: 104.1.2+up0.10.6
    2.9.5: 104.1.3+up0.10.7
    2.9.6: 104.1.4+up0.10.8
    2.9.7: 104.1.5+up0.10.9
    2.9.8: 104.1.6+up0.10.10
    2.9.9: 104.2.0+up0.10.12
    2.9.10: 104.2.1+up0.10.13
    2.9.11: 104.2.3+up0.10.15
    2.9.12: 104.2.4+up0.10.16
    2.10.0: 105.0.1+up0.11.1
    2.10.1: 105.0.2+up0.11.2
    2.10.2: 105.0.3+up0.11.3
    2.10.3: 105.0.4+up0.11.4
    2.10.4: 105.0.5+up0.11.5
    2.10.5: 105.1.0+up0.11.7
    2.10.6: 105.1.1+up0.11.8
    2.10.7: 105.1.2+up0.11.9
    2.10.8: 105.1.2+up0.11.9
    2.10.9: 105.1.3+up0.11.10
    2.10.10: 105.1.4+up0.11.11
    2.10.11: 105.1.5+up0.11.12
    2.10.12: 105.1.7+up0.11.14
    2.11.0: 106.0.0+up0.12.0
    2.11.1: 106.1.0+up0.12.2
    2.11.2: 106.1.1+up0.12.3
    2.11.3: 106.1.2+up0.12.4
    2.11.4: 106.1.3+up0.12.5
    2.11.5: 106.1.4+up0.12.6
    2.11.6: 106.1.5+up0.12.7
    2.11.7: 106.1.6+up0.12.8
    2.11.8: 106.1.7+up0.12.9
    2.11.9: 106.1.8+up0.12.10
    2.11.10: 106.1.9+up0.12.11
    2.11.11: 106.1.10+up0.12.12
    2.11.12: 106.1.11+up0.12.13
    2.11.13: 106.1.12+up0.12.14
    2.11.14: 106.1.13+up0.12.15
    2.11.15: 106.1.15+up0.12.17
    2.11.16: 106.1.16+up0.12.18
    2.12.0: 107.0.0+up0.13.0
    2.12.1: 107.0.1+up0.13.1
    2.12.2: 107.0.2+up0.13.2
    2.12.3: 107.0.4+up0.13.4
    2.12.4: 107.0.5+up0.13.5
    2.12.5: 107.0.6+up0.13.6
    2.12.6: 107.0.7+up0.13.7
    2.12.7: 107.0.8+up0.13.8
    2.12.8: 107.0.9+up0.13.9
    2.12.9: 107.0.10+up0.13.10
    2.12.10: 107.0.11+up0.13.11
    2.12.11: 107.0.13+up0.13.13
    2.12.12: 107.0.14+up0.13.14
    2.13.0: 108.0.0+up0.14.0
    2.13.1: 108.0.1+up0.14.1
    2.13.2: 108.0.2+up0.14.2
    2.13.3: 108.0.3+up0.14.3
    2.13.4: 108.0.4+up0.14.4
    2.13.5: 108.0.5+up0.14.5
    2.13.6: 108.0.6+up0.14.6
    2.13.7: 108.0.8+up0.14.8
    2.13.8: 108.0.9+up0.14.9
    2.14.0: 109.0.0+up0.15.0
    2.14.1: 109.0.1+up0.15.1
    2.14.2: 109.0.2+up0.15.2
    2.14.3: 109.0.4+up0.15.4
    2.14.4: 109.0.5+up0.15.5
    2.15.0: 110.0.0+up0.16.0
