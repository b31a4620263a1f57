{{- if not .Values.url }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: hubd-guard
      app.kubernetes.io/instance: {{ .Release.Name }}
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: guard
          image: {{ required "set image to the image that holds hubd" .Values.image | quote }}
          command: [hubd]
          args:
            - guard
            - --listen=:8443
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            {{- range $group, $mode := .Values.groups }}
            - --{{ $mode }}-groups={{ $group }}
            {{- end }}
          ports:
            - {name: https, containerPort: 8443}
          readinessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: {{ .Release.Name }}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
spec:
  selector:
    app.kubernetes.io/name: hubd-guard
    app.kubernetes.io/instance: {{ .Release.Name }}
  ports:
    - {name: https, port: 443, targetPort: https}
{{- end }}
