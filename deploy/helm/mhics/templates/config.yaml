apiVersion: v1
kind: ConfigMap
metadata: {{- include "mhics.metadata" (list . "-config" dict) | nindent 2 }}
data:
  mhics.yaml: | {{- include "mhics.config" . | nindent 4 }}
