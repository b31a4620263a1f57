apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: records.dns.example.com
spec:
  group: dns.example.com
  names: {kind: Record, plural: records, singular: record}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          description: One record of a DNS zone.
          type: object
          properties:
            spec:
              type: object
              required: [host, targets]
              properties:
                host:
                  description: The full name, such as www.example.com.
                  type: string
                targets:
                  description: The addresses that the name leads to.
                  type: array
                  items: {type: string}
                ttl:
                  description: How long resolvers keep the answer, in seconds.
                  type: integer
                  default: 300
            status:
              type: object
              properties:
                published:
                  description: Whether the zone has the record.
                  type: boolean
