apiVersion: v1
kind: ServiceAccount
metadata:
  name: backup-operator
  namespace: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: backup-operator
rules:
  - apiGroups: [backup.example.com]
    resources: [backupplans, backupplans/status]
    verbs: [get, list, watch, update]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: backup-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: backup-operator}
subjects:
  - kind: ServiceAccount
    name: backup-operator
    namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: backup-operator
  namespace: {{ .Release.Namespace }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app.kubernetes.io/name: backup-operator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: backup-operator}
    spec:
      serviceAccountName: backup-operator
      securityContext: {runAsNonRoot: true}
      containers:
        - name: manager
          image: {{ .Values.image.repository }}:{{ .Chart.AppVersion }}
