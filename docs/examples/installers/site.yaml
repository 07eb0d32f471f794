addons:
  rancher:
    values:
      hostname: rancher.example.com
