replicas: 1
extraTolerations: {}
