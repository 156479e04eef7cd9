apiVersion: v1
kind: Service
metadata: {{- include "mhics.metadata" (list . "" dict) | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "mhics.selector" . | nindent 4 }}
  ports:
    - name: grpc
      port: {{ int .Values.service.port }}
      targetPort: grpc
      # A mesh must pass the server's own TLS through.
      appProtocol: {{ if .Values.tls.existingSecret }}tls{{ else }}grpc{{ end }}
