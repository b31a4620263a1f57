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
              required: [replicas, memory]
              properties:
                replicas:
                  description: How many nodes hold the keys.
                  type: integer
                  minimum: 1
                memory:
                  description: The memory of each node, such as 512Mi.
                  type: string
                  pattern: ^[0-9]+(Mi|Gi)$
                eviction:
                  description: Which keys go first when a node is full.
                  type: string
                  enum: [LeastRecentlyUsed, LeastFrequentlyUsed, Random]
            status:
              type: object
              properties:
                readyReplicas:
                  description: How many pods are ready.
                  type: integer
