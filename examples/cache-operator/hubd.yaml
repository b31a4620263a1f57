apiVersion: hubd/v1
kind: Operator
name: cache-operator
displayName: Cache Operator
description: Runs replicated in-memory caches, with failover and rolling upgrades.
keywords: [cache, key-value]
categories: [Database]
maturity: stable
capability: Full Lifecycle
license: Apache-2.0
provider: Example
maintainers: [{name: Cache team, email: cache@example.com}]
links: [{name: Documentation, url: "https://example.com/cache-operator"}]
icon: icon.svg
readme: README.md
crds:
  - {name: caches.cache.example.com, kind: Cache, description: A replicated in-memory cache.}
defaultChannel: stable

# For each release that has no install of its own.
install:
  manifest:
    url: ${version}/install.yaml
    description: Watches all namespaces.
  helm:
    path: ${version}/chart
    values: {replicas: 2}
    valuesNote: A second controller takes over if the first one fails.
  olm:
    bundle: ${version}/bundle

releases:
  - version: 2.0.0
    channels: [stable]
    changelog: |
      - **Breaking:** `spec.memory` replaces `spec.memoryMB`, and is required.
      - The operator reads Secrets, for the caches' TLS certificates.
  - version: 1.1.0
    channels: [stable, v1]
    changelog: |
      - `spec.eviction` chooses which keys go first.
      - There is now a Helm chart and an OLM bundle.
  - version: 1.0.0
    channels: [stable, v1]
    changelog: The first release.
    install:
      manifest:
        url: 1.0.0/install.yaml
        description: Watches all namespaces.
