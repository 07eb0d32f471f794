apiVersion: v2
name: rancher
version: 2.13.3
appVersion: v2.13.3
kubeVersion: "< 1.35.0-0"
