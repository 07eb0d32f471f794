apiVersion: farrier.io/v1alpha1
kind: PatchProfile
metadata:
  name: infra
spec:
  disableSystemUpgradeController: true
  tolerations:
    - {key: dedicated, operator: Equal, value: infra, effect: NoSchedule}
  drain:
    skipFleetAgent: true
