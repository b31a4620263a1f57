apiVersion: v1
kind: Namespace
metadata:
  name: dns-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: dns-operator
  namespace: dns-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: dns-operator
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, create, update]
  - apiGroups: [dns.example.com]
    resources: [records, records/status]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: dns-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: dns-operator}
subjects:
  - kind: ServiceAccount
    name: dns-operator
    namespace: dns-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dns-operator
  namespace: dns-system
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: dns-operator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: dns-operator}
    spec:
      serviceAccountName: dns-operator
      securityContext: {runAsNonRoot: true}
      containers:
        - name: manager
          image: registry.example.com/operators/dns-operator:0.2.0
