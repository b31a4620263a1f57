apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: cache-operator.v2.0.0
  annotations:
    description: Runs replicated in-memory caches, with failover and rolling upgrades.
    categories: Database
    capabilities: Full Lifecycle
    alm-examples: |
      [{"apiVersion": "cache.example.com/v1", "kind": "Cache", "metadata": {"name": "sessions"}, "spec": {"replicas": 3, "memory": "512Mi"}}]
spec:
  version: 2.0.0
  replaces: cache-operator.v1.1.0
  displayName: Cache Operator
  description: |
    Cache Operator runs replicated in-memory caches, and replaces a failed node
    without losing the keys that the others hold.

    ## Features

    - Scales up and down with no pause in service.
    - Restarts one node at a time during an upgrade.
    - Reports each cache's ready nodes in its status.

    ## Usage

    Create a `Cache` in the namespace of the application that uses it. The operator
    adds a Service of the same name, on port 11211.
  keywords: [cache, key-value]
  maturity: stable
  minKubeVersion: 1.28.0
  provider: {name: Example}
  maintainers: [{name: Cache team, email: cache@example.com}]
  links: [{name: Documentation, url: "https://example.com/cache-operator"}]
  icon:
    - mediatype: image/svg+xml
      base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHJlY3Qgd2lkdGg9IjY0IiBoZWlnaHQ9IjY0IiByeD0iMTQiIGZpbGw9IiNkOTQ4MGYiLz48cGF0aCBkPSJNMzYgMTAgMTggMzZoMTJsLTMgMTggMTktMjdIMzR6IiBmaWxsPSIjZmZmIi8+PC9zdmc+Cg==
  installModes:
    - {type: OwnNamespace, supported: true}
    - {type: SingleNamespace, supported: true}
    - {type: MultiNamespace, supported: false}
    - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    owned:
      - {name: caches.cache.example.com, version: v1, kind: Cache, displayName: Cache, description: A replicated in-memory cache.}
  install:
    strategy: deployment
    spec:
      clusterPermissions:
        - serviceAccountName: cache-operator
          rules:
            - apiGroups: [cache.example.com]
              resources: [caches, caches/status]
              verbs: [get, list, watch, update]
            - apiGroups: [apps]
              resources: [statefulsets]
              verbs: [get, list, watch, create, update, delete]
            - apiGroups: [""]
              resources: [services]
              verbs: [get, list, watch, create, update, delete]
            - apiGroups: [""]
              resources: [secrets]
              verbs: [get, list, watch]
      deployments:
        - name: cache-operator
          spec:
            replicas: 1
            selector:
              matchLabels: {app.kubernetes.io/name: cache-operator}
            template:
              metadata:
                labels: {app.kubernetes.io/name: cache-operator}
              spec:
                serviceAccountName: cache-operator
                securityContext: {runAsNonRoot: true}
                containers:
                  - name: manager
                    image: registry.example.com/operators/cache-operator:2.0.0
