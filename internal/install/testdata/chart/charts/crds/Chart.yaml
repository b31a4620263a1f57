apiVersion: v2
name: crds
version: 0.1.0
