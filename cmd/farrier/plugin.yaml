# The Helm 4 plugin: this file, in a folder with the farrier program.
apiVersion: v1
name: farrier
version: 0.0.0
type: postrenderer/v1
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: ${HELM_PLUGIN_DIR}/farrier
      args: [post-render]
