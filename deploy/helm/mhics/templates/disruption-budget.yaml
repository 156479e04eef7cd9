{{- if .Values.podDisruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "mhics.metadata" (list . "" dict) | nindent 2 }}
spec:
  maxUnavailable: {{ toJson .Values.podDisruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "mhics.selector" . | nindent 6 }}
{{- end }}
