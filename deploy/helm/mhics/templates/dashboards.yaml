{{- if .Values.dashboards.enabled }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "mhics.metadata" (list . "-dashboards" .Values.dashboards.labels) | nindent 2 }}
  {{- with .Values.dashboards.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  {{- /* The sidecar puts every chart's dashboards into one folder. */}}
  {{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
  mhics-{{ base $path }}: {{ $.Files.Get $path | toJson }}
  {{- else }}
  {{- fail "files/dashboards must be a symbolic link to deploy/grafana/dashboards; copy the chart with helm package" }}
  {{- end }}
{{- end }}
