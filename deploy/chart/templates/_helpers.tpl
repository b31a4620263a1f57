{{- define "hubd.labels" -}}
app.kubernetes.io/name: hubd
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "hubd.metadata" -}}
name: {{ .Release.Name | quote }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "hubd.labels" . | nindent 2 }}
{{- end -}}
