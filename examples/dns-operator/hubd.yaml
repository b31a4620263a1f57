apiVersion: hubd/v1
kind: Operator
name: dns-operator
displayName: DNS Operator
description: Keeps a DNS zone in step with Record resources.
keywords: [dns, zone]
categories: [Networking]
maturity: alpha
license: MIT
icon: icon.svg
readme: README.md
crds:
  - {name: records.dns.example.com, kind: Record, selfRegistered: true, url: records.crd.yaml}
install:
  manifest:
    url: ${version}/install.yaml
releases:
  - version: 0.2.0
    changelog: Retries when the DNS server is busy.
  - version: 0.1.0
    deprecation: It can drop a record when the DNS server is busy. Use 0.2.0.
