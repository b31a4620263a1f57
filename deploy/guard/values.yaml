# The image that holds hubd. Required, unless url is set.
image: ""

# API groups that are guarded as a whole, each "warn" or "enforce":
#   groups:
#     widgets.example.com: enforce
groups: {}

replicas: 2

resources:
  requests: {cpu: 10m, memory: 64Mi}
  limits: {memory: 512Mi}

# For a guard that runs outside the cluster: its address, such as
# https://guard.example.com:8443. Only the certificate and the webhooks are then installed.
url: ""
