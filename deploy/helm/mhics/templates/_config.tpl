{{/* The file of `mhics serve --config`. Its paths are the mounts of statefulset.yaml. */}}
{{- define "mhics.config" -}}
data: /var/lib/mhics/data
archetypes: /etc/mhics/archetypes
listen: 0.0.0.0:7411
metrics: 0.0.0.0:7412
insecure: {{ .Values.insecure }}
{{- if .Values.tls.existingSecret }}
tls-cert-file: /etc/mhics/tls/tls.crt
tls-key-file: /etc/mhics/tls/tls.key
{{- end }}
{{- if .Values.tls.clientCaSecret }}
tls-client-ca-file: /etc/mhics/client-ca/ca.crt
{{- end }}
{{- if .Values.tokens.existingSecret }}
game-token-file: /etc/mhics/tokens/game.token
read-token-file: /etc/mhics/tokens/read.token
admin-token-file: /etc/mhics/tokens/admin.token
{{- end }}
{{- if not (or .Values.cluster.existingSecret (hasKey .Values.settings "backup-dir")) }}
backup-dir: /var/lib/mhics/backups
{{- end }}
{{- if not (or .Values.cluster.existingSecret (hasKey .Values.settings "backup-keep")) }}
backup-keep: 7
{{- end }}
{{- if not (hasKey .Values.settings "snapshot-interval") }}
snapshot-interval: 21600
{{- if not (hasKey .Values.settings "snapshot-keep") }}
snapshot-keep: 8
{{- end }}
{{- end }}
{{- range $key, $value := .Values.settings }}
{{ $key }}: {{ toJson $value }}
{{- end }}
{{- end }}
