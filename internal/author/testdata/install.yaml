apiVersion: v1
kind: Namespace
metadata:
  name: widget-system
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
  annotations:
    cert-manager.io/inject-ca-from: widget-system/widget-cert
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: A Widget is one widget.
        type: object
        properties:
          spec:
            type: object
            properties:
              mode: {type: string, enum: ["on", "off", "1.10", "="]}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: widget
  namespace: widget-system
imagePullSecrets:
- name: registry
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: widget-manager
rules:
- {apiGroups: [example.com], resources: [widgets], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: widget-viewer
rules:
- {apiGroups: [example.com], resources: [widgets], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: widget-manager
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: widget-manager}
subjects:
- {kind: ServiceAccount, name: widget, namespace: widget-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: widget-leader
  namespace: widget-system
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: widget-leader
  namespace: widget-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: widget-leader}
subjects:
- {kind: ServiceAccount, name: widget, namespace: widget-system}
---
apiVersion: v1
kind: Service
metadata:
  name: widget-webhook
  namespace: widget-system
spec:
  selector: {app: widget}
  ports:
  - {port: 443, targetPort: webhook}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: widget-operator
  namespace: widget-system
  labels: &labels
    app: widget
spec:
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      serviceAccountName: widget
      containers:
      - name: manager
        image: registry.example.com/widget-operator:1.0.0
        env:
        - {name: WATCH_NAMESPACE, value: ""}
        - {name: RELATED_IMAGE_WIDGET, value: "registry.example.com/widget:7"}
        ports:
        - {name: webhook, containerPort: 9443}
        volumeMounts:
        - {name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs}
      volumes:
      - name: cert
        secret: {secretName: widget-cert}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: widget-issuer
  namespace: widget-system
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: widget-cert
  namespace: widget-system
spec:
  dnsNames: [widget-webhook.widget-system.svc]
  issuerRef: {name: widget-issuer}
  secretName: widget-cert
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: widget
webhooks:
- name: check.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig:
    service: {name: widget-webhook, namespace: widget-system, path: /check}
  rules:
  - {apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}
