{{- $secret := required "set secret to the name of a Secret that has HUBD_DATABASE_URL" .Values.secret }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "hubd.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "hubd.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "hubd.labels" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      automountServiceAccountToken: false
      # A Service named hubd would set HUBD_ variables, which are flags.
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext: {{ toJson .Values.podSecurityContext }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "hubd.labels" . | nindent 14 }}
      containers:
        - name: hubd
          image: {{ required "set image to the image that holds hubd" .Values.image | quote }}
          args:
            - serve
            - --listen=:8080
            - --data-dir=/var/lib/hubd
            {{- if .Values.sources }}
            - --sources=/etc/hubd/sources.yaml
            {{- end }}
            {{- with .Values.baseURL }}
            - {{ print "--base-url=" . | quote }}
            {{- end }}
            {{- range $name, $given := .Values.flags }}
            {{- range $value := kindIs "slice" $given | ternary $given (list $given) }}
            {{- /* As JSON, a large number is not written with an exponent. */}}
            - {{ printf "--%s=%s" $name (kindIs "string" $value | ternary $value (toJson $value)) | quote }}
            {{- end }}
            {{- end }}
          env:
            # By name, so that a pod does not start without it.
            - name: HUBD_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: {{ quote $secret }}, key: HUBD_DATABASE_URL}
          envFrom:
            - secretRef: {name: {{ quote $secret }}}
          ports:
            - {name: http, containerPort: 8080}
          # Ten minutes, for a migration.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Requests still arrive until every node has heard that the pod is going.
            preStop:
              exec: {command: [sleep, "5"]}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /var/lib/hubd}
            - {name: tmp, mountPath: /tmp}
            - {name: sources, mountPath: /etc/hubd, readOnly: true}
            {{- range .Values.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: cache
          emptyDir: {sizeLimit: {{ quote .Values.cacheSize }}}
        - name: tmp
          emptyDir: {}
        - name: sources
          configMap: {name: {{ quote .Release.Name }}}
        {{- range .Values.volumes }}
        - {{ toJson . }}
        {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "hubd.metadata" . | nindent 2 }}
data:
  sources.yaml: {{ toJson .Values.sources }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "hubd.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "hubd.labels" . | nindent 6 }}
