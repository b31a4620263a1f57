apiVersion: v1
kind: ServiceAccount
metadata:
  name: cache-operator
  namespace: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cache-operator
rules:
  - apiGroups: [cache.example.com]
    resources: [caches, caches/status]
    verbs: [get, list, watch, update]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [services]
    verbs: [get, list, watch, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: cache-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cache-operator}
subjects:
  - kind: ServiceAccount
    name: cache-operator
    namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache-operator
  namespace: {{ .Release.Namespace }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app.kubernetes.io/name: cache-operator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: cache-operator}
    spec:
      serviceAccountName: cache-operator
      securityContext: {runAsNonRoot: true}
      containers:
        - name: manager
          image: {{ .Values.image.repository }}:{{ .Chart.AppVersion }}
