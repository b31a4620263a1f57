apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: brokers.queue.example.com
spec:
  group: queue.example.com
  names: {kind: Broker, plural: brokers, singular: broker}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          description: A cluster of message brokers.
          type: object
          properties:
            spec:
              type: object
              required: [replicas]
              properties:
                replicas:
                  description: How many brokers run.
                  type: integer
                  minimum: 1
                storage:
                  description: The volume of each broker.
                  type: object
                  properties:
                    size: {description: Such as 20Gi., type: string}
                    className: {description: The StorageClass to use., type: string}
            status:
              type: object
              properties:
                readyReplicas:
                  description: How many pods are ready.
                  type: integer
