# Gives each pod a name, and lists the pods for Prometheus.
apiVersion: v1
kind: Service
metadata: {{- include "mhics.metadata" (list . "-nodes" (dict "app.kubernetes.io/component" "nodes")) | nindent 2 }}
spec:
  clusterIP: None
  # A node that is not ready may still own brains, so its name must go on resolving.
  publishNotReadyAddresses: true
  selector: {{- include "mhics.selector" . | nindent 4 }}
  ports:
    - name: grpc
      port: 7411
      targetPort: grpc
      appProtocol: {{ if .Values.tls.existingSecret }}tls{{ else }}grpc{{ end }}
    - name: metrics
      port: 7412
      targetPort: metrics
