# Tolerations that workloads have built in, by the names that the product files use.
tolerations:
  os: {key: cattle.io/os, operator: Equal, value: linux, effect: NoSchedule}
  uninitialized: {key: node.cloudprovider.kubernetes.io/uninitialized, operator: Equal, value: "true", effect: NoSchedule}
  master: {key: node-role.kubernetes.io/master, effect: NoSchedule}
  master-any: {key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule}
  control-plane: {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
  control-plane-true: {key: node-role.kubernetes.io/control-plane, operator: Equal, value: "true", effect: NoSchedule}
  control-plane-any: {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
  controlplane-true: {key: node-role.kubernetes.io/controlplane, operator: Equal, value: "true", effect: NoSchedule}
  etcd-true: {key: node-role.kubernetes.io/etcd, operator: Equal, value: "true", effect: NoExecute}
  etcd-any: {key: node-role.kubernetes.io/etcd, operator: Exists, effect: NoExecute}
  not-ready: {key: node.kubernetes.io/not-ready, effect: NoSchedule}
  network-unavailable: {key: node.kubernetes.io/network-unavailable, effect: NoSchedule}
  critical-addons: {key: CriticalAddonsOnly, operator: Exists}
  everything: {operator: Exists}

# Which Flux versions pass hooks to post-renderers. Each range names the Flux
# release and its helm-controller, so --flux-version takes either.
fluxHooks:
  always: ">=2.8.0 <2.8.6 || >=1.5.0 <1.5.4"
  byStrategy: ">=2.9.0 || >=1.6.0 <2.0.0"
  # Under this feature gate of helm-controller, the strategy defaults to nohooks.
  gate: UseHelm3Defaults
  summary: 2.8.0 to 2.8.5, and from 2.9 unless postRenderStrategy is nohooks
