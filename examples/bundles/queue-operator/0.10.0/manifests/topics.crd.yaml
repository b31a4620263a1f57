apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: topics.queue.example.com
spec:
  group: queue.example.com
  names: {kind: Topic, plural: topics, singular: topic}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          description: A stream of messages on a broker.
          type: object
          properties:
            spec:
              type: object
              required: [broker]
              properties:
                broker:
                  description: The name of a Broker in the same namespace.
                  type: string
                partitions:
                  description: How many consumers can read at once.
                  type: integer
                  default: 1
                retention:
                  description: How long messages are kept, such as 72h.
                  type: string
            status:
              type: object
              properties:
                ready:
                  description: Whether the broker has the topic.
                  type: boolean
