apiVersion: v2
name: hubd-guard
description: Warns of, or refuses, breaking changes to the CRDs that you opt in.
version: 0.1.0
# Older API servers ignore matchConditions, and would send the guard every CRD.
kubeVersion: ">=1.28.0-0"
