{{- if .Values.prometheusRule.enabled }}
{{- $rules := .Files.Get "files/rules.yml" | fromYaml }}
{{- if not $rules.groups }}
{{- fail "files/rules.yml must be a symbolic link to deploy/prometheus/rules.yml; copy the chart with helm package" }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "mhics.metadata" (list . "" .Values.prometheusRule.labels) | nindent 2 }}
spec: {{- toYaml $rules | nindent 2 }}
{{- end }}
