{{- if .Values.archetypes.files }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "mhics.metadata" (list . "-archetype-files" dict) | nindent 2 }}
{{- /* As bytes, because an archetype may be in UTF-16. */}}
binaryData:
  {{- range $name, $text := .Values.archetypes.files }}
  {{ quote $name }}: {{ b64enc $text | quote }}
  {{- end }}
{{- end }}
