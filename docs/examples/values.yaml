hostname: rancher.example.com
replicas: 3
