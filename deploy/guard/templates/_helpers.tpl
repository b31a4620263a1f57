{{/* The groups in one mode, as a JSON list. Takes (list $ mode). */}}
{{- define "guard.groups" -}}
{{- $groups := list -}}
{{- range $group, $mode := (first .).Values.groups -}}
{{- if eq $mode (last $) }}{{ $groups = append $groups $group }}{{ end -}}
{{- end -}}
{{- toJson $groups -}}
{{- end -}}

{{/* CEL: whether the CRD, as the cluster has it, is opted in to a mode. Takes (list $ mode). */}}
{{- define "guard.optedIn" -}}
(oldObject.spec.group in {{ include "guard.groups" . }} || oldObject.metadata.?labels[?"hubd/guard"].orValue("") == {{ last . | quote }})
{{- end -}}
