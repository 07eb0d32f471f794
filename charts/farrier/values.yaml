image:
  # Build the Dockerfile, push it to your registry, and name it here.
  repository: farrier
  # The chart's appVersion when empty.
  tag: ""
  # Wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicaCount: 2

# The namespaces of your HelmReleases. The chart creates those that do not exist.
# Farrier can read and write every Secret in them, and flux-system has Flux's keys.
releaseNamespaces:
  - cattle-system

# The controller and the release webhook. They need Flux.
controller:
  enabled: true
  # Your version of Flux, such as 2.9.4. It settles whether hooks are post-rendered.
  fluxVersion: ""
  # The feature gates that are on in helm-controller. UseHelm3Defaults bears on the same.
  fluxFeatureGates: []
  sourceController:
    namespace: flux-system
    # The only URLs under which charts are fetched, the second for ExternalArtifacts.
    # When empty, those of the Services source-controller and source-watcher there.
    url: ""
    watcherUrl: ""
    # A NetworkPolicy that lets Farrier reach them: true, false, or auto for only
    # where another policy isolates them already, as Flux's own do.
    networkPolicy: auto

# The pod webhook, and the repair of pods that it missed. They need no Flux.
podAdmission:
  enabled: true
  # A PatchProfile in the cluster, or a built-in one. Pods get its tolerations
  # beside those in the releases' values.
  profile: default

# Who may call Farrier's pods, as NetworkPolicy peers. An empty list is anyone.
networkPolicy:
  enabled: true
  # Best narrowed to your API servers, as in [{ipBlock: {cidr: 10.0.0.0/24}}].
  webhookFrom: []
  httpFrom: []

certificate:
  # A Secret with tls.crt, tls.key and ca.crt for farrier.NAMESPACE.svc. When
  # empty, Farrier issues and renews its own.
  existingSecret: ""
  # In PEM. When set, the webhooks require a client certificate from this authority,
  # so first give the API server one. Names, if any, are the common names to accept.
  clientCA: ""
  clientNames: []

# Nothing patches Farrier's own pods, so add your taints here.
tolerations:
  - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
  - {key: node-role.kubernetes.io/etcd, operator: Exists, effect: NoExecute}
  - {key: CriticalAddonsOnly, operator: Exists}
nodeSelector:
  kubernetes.io/os: linux
# When empty, the replicas prefer different nodes.
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""
podAnnotations: {}
podLabels: {}

resources:
  requests: {cpu: 50m, memory: 96Mi}
  limits: {memory: 512Mi}

podDisruptionBudget:
  enabled: true

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
