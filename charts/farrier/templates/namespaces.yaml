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

{{- /* An upgrade must not take from an opted-in release the Role that it has been served by. */}}
{{- if and .Release.IsUpgrade .Values.controller.enabled (.Capabilities.APIVersions.Has "helm.toolkit.fluxcd.io/v2") }}
{{- range (lookup "helm.toolkit.fluxcd.io/v2" "HelmRelease" "" "").items }}
{{- $namespace := .metadata.namespace }}
{{- if and (eq (dig "labels" "farrier.io/enabled" "" .metadata) "true") (not (has $namespace $.Values.releaseNamespaces)) }}
{{- if lookup "rbac.authorization.k8s.io/v1" "Role" $namespace "farrier-releases" }}
{{- fail (printf "HelmRelease %s/%s has opted in, and this upgrade would hold it. Add %s to releaseNamespaces, or opt the release out first." $namespace .metadata.name $namespace) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
