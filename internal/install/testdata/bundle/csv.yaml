apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: widget.v1.2.0
  annotations:
    alm-examples: "[]"
    certified: false
spec:
  version: 1.2.0
  install:
    strategy: deployment
    spec:
      permissions:
        - serviceAccountName: widget
          rules:
            - {apiGroups: [""], resources: [configmaps], verbs: [get]}
      clusterPermissions:
        - serviceAccountName: widget
          rules:
            - {apiGroups: [example.com], resources: [widgets], verbs: ["*"]}
      deployments:
        - name: widget
          label: {tier: 1}
          spec:
            selector:
              matchLabels: {app: widget}
            template:
              metadata:
                labels: {app: widget}
              spec:
                serviceAccountName: widget
                notAField: true
                containers:
                  - name: manager
                    image: registry.example.com/widget:1.2.0
                    env:
                      - {name: LEVEL, value: info}
                      - {name: LEVEL, value: 1.10}
                    volumeMounts:
                      - {name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs}
                volumes:
                  - name: cert
                    secret: {secretName: only-with-kustomize}
  webhookdefinitions:
    - type: ValidatingAdmissionWebhook
      generateName: widgets.example.com
      deploymentName: widget
      targetPort: 9443
      webhookPath: /validate
      sideEffects: None
      admissionReviewVersions: [v1]
      rules:
        - {apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}
    - type: ConversionWebhook
      generateName: convert.example.com
      deploymentName: widget
      targetPort: 9443
      webhookPath: /convert
      sideEffects: None
      admissionReviewVersions: [v1]
      conversionCRDs: [widgets.example.com]
