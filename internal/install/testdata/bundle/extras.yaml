apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: system, resourceVersion: "7"}
data: {mode: "on"}
---
kind: ClusterRoleBinding
metadata: {name: widget-viewer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects:
  - {kind: ServiceAccount, name: widget, namespace: system}
  - {kind: ServiceAccount, name: scraper, namespace: monitoring}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: sample}
---
apiVersion: console.openshift.io/v1
kind: ConsoleLink
metadata: {name: docs}
