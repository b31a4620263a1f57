apiVersion: v2
name: hubd
description: One hub for every Kubernetes operator, on a Postgres that you provide.
version: 0.1.0
kubeVersion: ">=1.25.0-0"
