{{- define "mhics.name" -}}
{{- $name := .Release.Name -}}
{{- if not (contains "mhics" $name) }}{{ $name = print $name "-mhics" }}{{ end -}}
{{- .Values.fullnameOverride | default $name -}}
{{- end }}

{{- define "mhics.nodesService" -}}
{{ include "mhics.name" . }}-nodes
{{- end }}

{{- define "mhics.selector" -}}
app.kubernetes.io/name: mhics
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{/* Takes a list: the root, and further labels. The chart's own win, as selectors need them. */}}
{{- define "mhics.labels" -}}
{{- $root := first . -}}
{{- $own := include "mhics.selector" $root | fromYaml -}}
{{- $_ := set $own "app.kubernetes.io/managed-by" $root.Release.Service -}}
{{- $_ = set $own "app.kubernetes.io/version" $root.Chart.AppVersion -}}
{{- merge $own (last .) | toYaml -}}
{{- end }}

{{/* Takes a list: the root, what follows the name, and further labels. */}}
{{- define "mhics.metadata" -}}
{{- $root := first . -}}
name: {{ print (include "mhics.name" $root) (index . 1) | quote }}
namespace: {{ quote $root.Release.Namespace }}
labels: {{- include "mhics.labels" (list $root (last .)) | nindent 2 }}
{{- end }}
