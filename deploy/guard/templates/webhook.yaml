{{- $host := printf "%s.%s.svc" .Release.Name .Release.Namespace }}
{{- with .Values.url }}{{ $host = (urlParse .).hostname }}{{ end }}
{{- /* An upgrade keeps the certificate, so that running pods stay trusted. */}}
{{- $secret := lookup "v1" "Secret" .Release.Namespace .Release.Name }}
{{- $tls := $secret.data }}
{{- if ne (dig "metadata" "annotations" "hubd/host" "" $secret) $host }}
{{- $ca := genCA "hubd guard" 3650 }}
{{- $isIP := regexMatch "^[0-9.]+$|:" $host }}
{{- $cert := genSignedCert "hubd guard" (ternary (list $host) list $isIP) (ternary list (list $host) $isIP) 3650 $ca }}
{{- $tls = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $cert.Cert) "tls.key" (b64enc $cert.Key) }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
  annotations:
    hubd/host: {{ $host | quote }}
type: kubernetes.io/tls
data: {{- toYaml $tls | nindent 2 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ .Release.Name }}
webhooks:
{{- $enforced := include "guard.optedIn" (list $ "enforce") }}
{{- $warned := include "guard.optedIn" (list $ "warn") }}
{{- $changes := `(request.operation == "DELETE" || object.spec != oldObject.spec)` }}
{{- $losesLabel := `oldObject.metadata.?labels[?"hubd/guard"].hasValue() && !object.metadata.?labels[?"hubd/guard"].hasValue()` }}
{{- range $mode := list "enforce" "warn" }}
  - name: {{ $mode }}.guard.hubd
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 10
    # A guard that is down holds up only the CRDs that are enforced.
    failurePolicy: {{ eq $mode "enforce" | ternary "Fail" "Ignore" }}
    clientConfig:
      caBundle: {{ get $tls "ca.crt" }}
      {{- if $.Values.url }}
      url: {{ $.Values.url }}/validate
      {{- else }}
      service: {name: {{ $.Release.Name }}, namespace: {{ $.Release.Namespace }}, path: /validate}
      {{- end }}
    rules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: [v1]
        resources: [customresourcedefinitions]
        operations: [UPDATE, DELETE]
    matchConditions:
      {{- if eq $mode "enforce" }}
      - name: opted-in
        expression: {{ $enforced | quote }}
      # Labels can be changed even while the guard is down.
      - name: definition-changes
        expression: {{ $changes | quote }}
      {{- else }}
      - name: opted-in
        expression: {{ printf "%s || %s" $enforced $warned | quote }}
      - name: not-enforced-or-loses-its-label
        expression: {{ printf "%s ? !%s : %s" $changes $enforced $losesLabel | quote }}
      {{- end }}
{{- end }}
