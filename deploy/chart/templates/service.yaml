apiVersion: v1
kind: Service
metadata: {{- include "hubd.metadata" . | nindent 2 }}
spec:
  selector: {{- include "hubd.labels" . | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
{{- if .Values.ingress.enabled }}
{{- $url := required "an Ingress needs baseURL" .Values.baseURL | urlParse }}
{{- $path := trimSuffix "/" $url.path }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{- include "hubd.metadata" . | nindent 2 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - {hosts: [{{ quote $url.hostname }}], secretName: {{ quote . }}}
  {{- end }}
  rules:
    - host: {{ quote $url.hostname }}
      http:
        paths:
          - path: {{ $path | default "/" | quote }}
            pathType: Prefix
            backend:
              service: {name: {{ quote .Release.Name }}, port: {name: http}}
{{- end }}
