apiVersion: v2
name: cache-operator
description: Runs replicated in-memory caches, with failover and rolling upgrades.
version: 2.0.0
appVersion: 2.0.0
kubeVersion: ">=1.28.0-0"
annotations:
  artifacthub.io/crdsExamples: |
    - apiVersion: cache.example.com/v1
      kind: Cache
      metadata: {name: sessions}
      spec:
        replicas: 3
        memory: 512Mi
