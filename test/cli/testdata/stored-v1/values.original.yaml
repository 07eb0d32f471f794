# Rancher for the lab
hostname: rancher.example.com
features: harvester=false
