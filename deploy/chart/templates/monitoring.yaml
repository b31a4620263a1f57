{{- if .Values.monitoring.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "hubd.metadata" . | nindent 2 }}
    {{- range $name, $value := .Values.monitoring.labels }}
    {{ quote $name }}: {{ quote $value }}
    {{- end }}
spec:
  # So that the job is hubd, as the alerts expect.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "hubd.labels" . | nindent 6 }}
  endpoints:
    - port: http
      {{- with .Values.monitoring.tokenKey }}
      authorization:
        credentials: {name: {{ quote $.Values.secret }}, key: {{ quote . }}}
      {{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "hubd.metadata" . | nindent 2 }}
    {{- range $name, $value := .Values.monitoring.labels }}
    {{ quote $name }}: {{ quote $value }}
    {{- end }}
spec: {{- .Files.Get "alerts.yaml" | nindent 2 }}
{{- end }}
