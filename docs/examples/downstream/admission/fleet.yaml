# The exported policies go beside this file. They belong to no namespace; Fleet
# keeps its Helm release in this one.
defaultNamespace: cattle-fleet-system
helm:
  releaseName: farrier-admission
