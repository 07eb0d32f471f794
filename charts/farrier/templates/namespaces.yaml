{{- /* Each needs a Role, and a fresh cluster has none of them yet. */}}
{{- range $name := without .Values.releaseNamespaces .Release.Namespace }}
{{- $live := lookup "v1" "Namespace" "" $name }}
{{- $owner := dig "metadata" "annotations" dict $live }}
{{- $ours := and (eq (get $owner "meta.helm.sh/release-name") $.Release.Name) (eq (get $owner "meta.helm.sh/release-namespace") $.Release.Namespace) }}
{{- if or (not $live) $ours }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote $name }}
  annotations:
    # Removing Farrier must not remove Rancher.
    helm.sh/resource-policy: keep
{{- end }}
{{- end }}

{{- /* An upgrade must not take from a release the Role that it has been served by. */}}
{{- if and .Release.IsUpgrade (.Capabilities.APIVersions.Has "helm.toolkit.fluxcd.io/v2") }}
{{- range (lookup "helm.toolkit.fluxcd.io/v2" "HelmRelease" "" "").items }}
{{- $namespace := .metadata.namespace }}
{{- $chart := dig "chartName" (dig "spec" "chart" "spec" "chart" "" .) (dig "status" "history" (list dict) . | first | default dict) }}
{{- $loss := "" }}
{{- if and $.Values.controller.enabled (eq (dig "labels" "farrier.io/enabled" "" .metadata) "true") }}
{{- $loss = "hold it" }}
{{- else if and $.Values.podAdmission.enabled (regexMatch "(^|/)(rancher(-prime)?|fleet(-agent)?)$" $chart) }}
{{- $loss = "keep its tolerations from pod admission" }}
{{- end }}
{{- if and $loss (not (has $namespace $.Values.releaseNamespaces)) }}
{{- if lookup "rbac.authorization.k8s.io/v1" "Role" $namespace "farrier-releases" }}
{{- fail (printf "This upgrade would leave out HelmRelease %s/%s, and so %s. Add %s to releaseNamespaces or, if you mean it, first delete the Role farrier-releases there." $namespace .metadata.name $loss $namespace) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
