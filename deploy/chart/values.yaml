# The image built from the Dockerfile. Required.
image: ""
imagePullSecrets: []

# A Secret of yours, whose keys become hubd's environment. It must have
# HUBD_DATABASE_URL, and may have HUBD_ADMIN_TOKEN, HUBD_OIDC_CLIENT_SECRET and
# the credentials that sources refer to. Required.
secret: ""

# The hub's address as users reach it, such as https://hub.example.com.
baseURL: ""

# The text of the sources file: --set-file sources=sources.yaml. A change needs
# no restart. If it is empty, the stored sources stay.
sources: ""

# Any other flag of hubd serve, without its dashes:
#   flags:
#     trusted-proxy: [10.244.0.0/16]
#     registration: closed
flags: {}

replicas: 2

# Each CPU may render a chart, which may take max-render-memory (1 GiB).
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {cpu: "2", memory: 3Gi}

# Room for each replica's git clones, which it can always fetch again. A pod
# that passes it is evicted, so keep it above registered-budget (20 GiB).
cacheSize: 30Gi

# An Ingress for the host and the path of baseURL.
ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecret: ""

# A ServiceMonitor, and alerts.yaml as a PrometheusRule, for the Prometheus Operator.
monitoring:
  enabled: false
  labels: {}
  # For a private hub: the key of the Secret above that holds a read token.
  tokenKey: ""

# For certificate authorities, keys and credentials that are files.
volumes: []
volumeMounts: []

podAnnotations: {}
nodeSelector: {}
tolerations: []

# On OpenShift, which picks its own, set runAsUser and fsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
