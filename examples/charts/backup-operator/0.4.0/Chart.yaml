apiVersion: v2
name: backup-operator
description: Takes scheduled snapshots of persistent volumes.
version: 0.4.0
appVersion: 0.4.0
kubeVersion: ">=1.28.0-0"
keywords: [backup, snapshot, volume]
home: https://example.com/backup-operator
icon: data:image/svg+xml;base64,PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHJlY3Qgd2lkdGg9IjY0IiBoZWlnaHQ9IjY0IiByeD0iMTQiIGZpbGw9IiMyYjhhM2UiLz48cGF0aCBkPSJNMTQgMTZoMzZ2OUgxNHptMyAxMmgzMHYyMUgxN3oiIGZpbGw9IiNmZmYiLz48cGF0aCBkPSJNMjYgMzNoMTJ2NEgyNnoiIGZpbGw9IiMyYjhhM2UiLz48L3N2Zz4K
maintainers: [{name: Backup team, email: backup@example.com}]
annotations:
  artifacthub.io/displayName: Backup Operator
  artifacthub.io/category: storage
  artifacthub.io/license: Apache-2.0
  artifacthub.io/operatorCapabilities: Basic Install
  artifacthub.io/changes: |
    - {kind: added, description: A plan can be paused.}
    - {kind: fixed, description: A snapshot that failed no longer counts as kept.}
  artifacthub.io/crdsExamples: |
    - apiVersion: backup.example.com/v1
      kind: BackupPlan
      metadata: {name: nightly}
      spec:
        schedule: "0 2 * * *"
        claims: ["data"]
