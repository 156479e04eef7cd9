{{- $monitor := .Values.serviceMonitor -}}
{{- if $monitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "mhics.metadata" (list . "" $monitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "mhics.selector" . | nindent 6 }}
      app.kubernetes.io/component: nodes
  endpoints:
    - port: metrics
      path: /metrics
      interval: {{ $monitor.interval }}
      relabelings:
        # The alerts and dashboards look for this job.
        - {action: replace, targetLabel: job, replacement: mhics}
        # A pod keeps its name through a restart, but not its address.
        - {action: replace, targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_name]}
      {{- with .Values.tokens.existingSecret }}
      authorization:
        credentials: {name: {{ quote . }}, key: {{ quote $monitor.tokenKey }}}
      {{- end }}
      {{- if .Values.tls.existingSecret }}
      scheme: https
      tlsConfig:
        serverName: {{ $monitor.serverName | default (printf "%s.%s.svc" (include "mhics.name" .) .Release.Namespace) | quote }}
        {{- with $monitor.caKey }}
        ca:
          secret: {name: {{ quote $.Values.tls.existingSecret }}, key: {{ quote . }}}
        {{- end }}
        {{- with $monitor.clientCertSecret }}
        cert:
          secret: {name: {{ quote . }}, key: tls.crt}
        keySecret: {name: {{ quote . }}, key: tls.key}
        {{- end }}
      {{- end }}
{{- end }}
