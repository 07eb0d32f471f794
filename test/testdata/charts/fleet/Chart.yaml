apiVersion: v2
name: fleet
version: 0.11.3
appVersion: 0.11.3
