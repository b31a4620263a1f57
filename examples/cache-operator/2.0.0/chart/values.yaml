# How many controllers run. One leads, and the others stand by.
replicas: 1
image:
  # Change this to pull from a mirror.
  repository: registry.example.com/operators/cache-operator
