# What to do for a workload in a running cluster. The fields are described in remedies.go.
# {tolerations} is what a pod lacks, {namespace} and {name} are the workload's, and {source}
# is the object that Fleet made it for.

# For a workload that pod admission reaches, where its own entry is silent.
admitted:
  tolerate: Put {tolerations} in the profile, for patch and for serve --pod-admission.
  select: Label a node to fit, or correct it in the profile or in the release's values.
  cordon: >-
    Rancher copies that toleration from a cordoned control-plane node. Run serve --pod-admission, which takes it
    off new pods, and restart the workload.

workloads:
  # Fleet takes a commit for done once it has made the Job, so deleting the Job loses the commit.
  gitrepo-job:
    initContainer: gitcloner-initializer
    accountPrefix: git-
    remake: >-
      Do not delete the Job, which loses the commit. Once the change is in the cluster, have Fleet replace it:
      kubectl patch gitrepos.fleet.cattle.io --namespace {namespace} {source}
      --type merge --patch '{"spec":{"forceSyncGeneration":'$(date +%s)'}}'
    cordon: >-
      It copies that toleration from the fleet-controller Deployment. Give Fleet a list of its own, in
      fleet.tolerations of Rancher's values or tolerations of Fleet's, as patch does for a profile that has any.
    orphan: >-
      Fleet has deleted its Job for a newer commit. If it ever runs, it may put older bundles back, so
      give it no toleration. Run: kubectl delete pod --namespace {namespace} {name}

  # Fleet, and Rancher, write the agents' Deployments again from their Cluster objects.
  fleet-agent:
    tolerate: >-
      Fleet undoes an edit to it. Under Rancher, add {tolerations} to
      spec.fleetAgentDeploymentCustomization.appendTolerations of its Cluster. With Fleet alone, add it to
      spec.agentTolerations of its Cluster, or for the local cluster to the profile, for patch.
      An agent that registered itself must run to get that, so add it to its Pending pod too, with kubectl edit pod.
      Or put it in the profile of serve --pod-admission.
    select: >-
      Label a node to fit. Or correct the profile and patch again, or else the affinity in its Cluster:
      spec.fleetAgentDeploymentCustomization.overrideAffinity, or with Fleet alone spec.agentAffinity.
  cattle-cluster-agent:
    tolerate: >-
      Rancher undoes an edit to it. In Rancher's own cluster, add {tolerations} to
      spec.clusterAgentDeploymentCustomization.appendTolerations of this cluster's Cluster: the one in
      provisioning.cattle.io if it has rkeConfig, or else the one in management.cattle.io.
      If none of its pods runs, Rancher may not reach the cluster: add it to a Pending one too, with kubectl edit pod.
    select: >-
      Label a node to fit. Or, in Rancher's own cluster, correct
      spec.clusterAgentDeploymentCustomization.overrideAffinity of this cluster's Cluster.
    cordon: >-
      Take that toleration out of spec.clusterAgentDeploymentCustomization.appendTolerations of this cluster's
      Cluster, in Rancher's own cluster.

  # Admission edits these when they are created, and a Job's template cannot change.
  machine-provision:
    tolerate: >-
      Run serve --pod-admission with {tolerations} in its profile, for later Jobs. Add it to this Job's Pending pod
      with kubectl edit pod.
  rke2-machineconfig-cleanup-cronjob:
    tolerate: >-
      Run serve --pod-admission with {tolerations} in its profile, for a later CronJob. Add it to this one's
      jobTemplate with kubectl edit cronjob --namespace {namespace} {name}, and delete its Pending Jobs.

  system-upgrade-controller:
    cordon: Until disableSystemUpgradeController has removed it, have Cluster API skip it with farrier export drain-rule.
