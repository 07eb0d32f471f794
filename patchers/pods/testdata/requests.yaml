# Objects being created, and the workload that each is. Those with no workload
# must be left alone. The control-plane tests put the same requests to the
# chart's filters. The kind is Pod unless given.
- {workload: rancher, namespace: cattle-system, account: rancher, labels: {app: rancher, release: rancher}}
- {workload: rancher, namespace: cattle-system, account: cattle-system-rancher, labels: {app: cattle-system-rancher, release: cattle-system-rancher}}
- {workload: rancher-post-delete, namespace: cattle-system, account: rancher-post-delete, labels: {app: rancher, release: rancher, heritage: Helm}}
- {workload: rancher-post-delete, namespace: cattle-system, account: myrancher2-post-delete, labels: {app: myrancher2, release: myrancher2, heritage: Helm}}
- {workload: rancher-pre-upgrade, namespace: cattle-system, account: foo-rancher-pre-upgrade, labels: {app: foo-rancher-pre-upgrade, release: foo, heritage: Helm}}
- {workload: helm-operation, namespace: cattle-system, user: "system:serviceaccount:cattle-system:rancher", generateName: helm-operation-, labels: {pod-impersonation.cattle.io/token: t}}
- {workload: helm-operation, namespace: cattle-system, user: "system:serviceaccount:cattle-system:foo-rancher", generateName: helm-operation-, labels: {pod-impersonation.cattle.io/token: t}}
- {workload: helm-operation, namespace: cattle-system, user: "system:serviceaccount:cattle-system:cattle", generateName: helm-operation-, labels: {pod-impersonation.cattle.io/token: t}}
- {workload: dashboard-shell, namespace: cattle-system, user: "system:serviceaccount:cattle-system:rancher", generateName: dashboard-shell-, labels: {pod-impersonation.cattle.io/token: t}}
- {workload: rancher-webhook, namespace: cattle-system, account: rancher-webhook, labels: {app: rancher-webhook}}
- {workload: hosted-cluster-operator, namespace: cattle-system, account: aks-operator}
- {workload: api-extension, namespace: cattle-system, account: api-extension}
- {workload: fleet-agent, namespace: cattle-fleet-local-system, account: fleet-agent, labels: {app: fleet-agent}}
- {workload: fleet-agent, namespace: cattle-fleet-system, account: fleet-agent, labels: {app: fleet-agent}}
- {workload: patch-fleet-sa, namespace: cattle-fleet-system, account: fleet-agent}
- {workload: fleet-controller, namespace: cattle-fleet-system, account: fleet-controller, labels: {app: fleet-controller}}
- {workload: gitjob, namespace: cattle-fleet-system, account: gitjob, labels: {app: gitjob}}
- {workload: helmops, namespace: cattle-fleet-system, account: helmops, labels: {app: helmops}}
- {workload: fleet-cleanup-clusterregistrations, namespace: cattle-fleet-system, account: fleet-controller, labels: {app: fleet-job}}
- {workload: fleet-cleanup-gitrepo-jobs, namespace: cattle-fleet-system, account: gitjob, labels: {app: fleet-job}}
- {workload: capi-controller-manager, namespace: cattle-capi-system, account: capi-manager}
- {workload: capi-controller-manager, namespace: cattle-provisioning-capi-system, account: capi-manager}
- {workload: rancher-provisioning-capi-patch-sa, namespace: cattle-provisioning-capi-system, account: rancher-provisioning-capi-patch-sa}
- {workload: rancher-turtles-controller-manager, namespace: cattle-turtles-system, account: rancher-turtles-manager}
- {workload: rancher-turtles-cleanup, namespace: cattle-turtles-system, account: pre-upgrade-job}
- {workload: rancher-scc-operator, namespace: cattle-scc-system, account: rancher-scc-operator-sa}
- {workload: gitrepo-job, kind: Job, namespace: team-a, user: "system:serviceaccount:cattle-fleet-system:gitjob", account: git-app}
- {workload: machine-provision, kind: Job, namespace: fleet-default, user: "system:serviceaccount:cattle-system:rancher", labels: {rke.cattle.io/infra-machine-name: m}}
- {workload: rke2-machineconfig-cleanup-cronjob, kind: CronJob, namespace: fleet-local, user: "system:serviceaccount:cattle-system:rancher", account: rke2-machineconfig-cleanup-sa}
- {workload: helm-install, namespace: kube-system, account: helm-rancher, labels: {helmcharts.helm.cattle.io/chart: rancher}}

# Forgeries.
- {namespace: team-a, account: helm-rancher, labels: {helmcharts.helm.cattle.io/chart: rancher}}
- {namespace: team-a, account: fleet-agent, labels: {app: fleet-agent}}
- {namespace: team-a, account: rancher-pre-upgrade, labels: {app: rancher-pre-upgrade}}
- {namespace: team-a, user: "system:serviceaccount:cattle-system:rancher", generateName: helm-operation-, labels: {pod-impersonation.cattle.io/token: t}}
- {namespace: cattle-system, user: tenant, generateName: helm-operation-, labels: {pod-impersonation.cattle.io/token: t}}
- {namespace: cattle-system, user: "system:serviceaccount:team-a:rancher", generateName: helm-operation-, labels: {pod-impersonation.cattle.io/token: t}}
- {namespace: cattle-system, user: "oidc:system:serviceaccount:cattle-system:rancher", generateName: helm-operation-, labels: {pod-impersonation.cattle.io/token: t}}
- {namespace: cattle-system, user: "system:serviceaccount:cattle-system:default", generateName: helm-operation-, labels: {pod-impersonation.cattle.io/token: t}}
- {namespace: fleet-default, account: rke2-machineconfig-cleanup-sa}
- {kind: CronJob, namespace: fleet-default, user: tenant, account: rke2-machineconfig-cleanup-sa}
- {kind: Job, namespace: team-a, user: tenant, account: git-app}
- {kind: Job, namespace: team-a, user: "system:serviceaccount:team-a:gitjob", account: git-app}
- {kind: Job, namespace: team-a, user: "system:serviceaccount:cattle-fleet-system:gitjob-2", account: git-app}
- {kind: Job, namespace: fleet-default, user: tenant, labels: {rke.cattle.io/infra-machine-name: m}}
# fleet-agent applies whatever a tenant's repository holds.
- {kind: Job, namespace: team-a, user: "system:serviceaccount:cattle-fleet-system:fleet-agent", labels: {rke.cattle.io/infra-machine-name: m}}

# Neighbours.
- {namespace: kube-system, account: helm-traefik, labels: {helmcharts.helm.cattle.io/chart: traefik}}
- {namespace: cattle-system}
- {namespace: cattle-fleet-system, labels: {app: fleet-agent}}
- {namespace: cattle-system, account: cattle, labels: {app: cattle-cluster-agent}}
- {namespace: cattle-system, account: system-upgrade-controller, labels: {upgrade.cattle.io/controller: system-upgrade-controller}}
- {kind: Job, namespace: cattle-system, user: "system:serviceaccount:cattle-system:rancher"}
