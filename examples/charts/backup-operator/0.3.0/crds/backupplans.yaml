apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backupplans.backup.example.com
spec:
  group: backup.example.com
  names: {kind: BackupPlan, plural: backupplans, singular: backupplan}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          description: When to take snapshots, and how many to keep.
          type: object
          properties:
            spec:
              type: object
              required: [schedule, claims]
              properties:
                schedule:
                  description: A cron expression, in UTC.
                  type: string
                claims:
                  description: The names of the PersistentVolumeClaims.
                  type: array
                  items: {type: string}
                keep:
                  description: How many snapshots of each claim are kept.
                  type: integer
                  default: 7
            status:
              type: object
              properties:
                lastSnapshot:
                  description: When the last snapshot was taken.
                  type: string
                  format: date-time
