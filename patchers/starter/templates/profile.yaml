# After an edit, pin it anew with: farrier patch -w --profile {{ .Profile.Name }}
apiVersion: farrier.io/v1alpha1
kind: PatchProfile
metadata:
  {{ field 2 "name" .Profile.Name }}
{{ field 0 "spec" .Spec }}
