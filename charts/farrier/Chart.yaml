apiVersion: v2
name: farrier
description: Makes Rancher and Fleet, installed by Flux, run on tainted nodes and stay out of the way of drains
type: application
version: 0.1.0
appVersion: 0.1.0
# Webhook match conditions, and a preStop hook that needs no shell.
kubeVersion: ">=1.30.0-0"
