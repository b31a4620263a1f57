apiVersion: v1
kind: Namespace
metadata:
  name: cache-system
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: caches.cache.example.com
spec:
  group: cache.example.com
  names: {kind: Cache, plural: caches, singular: cache}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          description: A replicated in-memory cache.
          type: object
          properties:
            spec:
              type: object
              required: [replicas]
              properties:
                replicas:
                  description: How many nodes hold the keys.
                  type: integer
                  minimum: 1
                memoryMB:
                  description: The memory of each node, in megabytes.
                  type: integer
            status:
              type: object
              properties:
                readyReplicas:
                  description: How many pods are ready.
                  type: integer
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cache-operator
  namespace: cache-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cache-operator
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: cache-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cache-operator}
subjects:
  - kind: ServiceAccount
    name: cache-operator
    namespace: cache-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache-operator
  namespace: cache-system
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
          image: registry.example.com/operators/cache-operator:1.0.0
