{{- $v := .Values -}}
{{- $name := include "mhics.name" . -}}

{{- /* The kubelet's gRPC probe sends no token, which health does not need, and cannot speak TLS. */ -}}
{{- $probe := "grpc: {port: 7411}" -}}
{{- if $v.tls.existingSecret }}{{ $probe = "tcpSocket: {port: 7411}" }}{{ end -}}

{{- /* Mounted as whole folders, so that the server sees a Secret change. */ -}}
{{- $secrets := list -}}
{{- range list
      (dict "folder" "tls" "name" $v.tls.existingSecret "keys" (list "tls.crt" "tls.key"))
      (dict "folder" "client-ca" "name" $v.tls.clientCaSecret "keys" (list "ca.crt"))
      (dict "folder" "database-ca" "name" $v.cluster.caSecret "keys" (list "ca.crt"))
      (dict "folder" "tokens" "name" $v.tokens.existingSecret "keys" (list "game.token" "read.token" "admin.token")) -}}
{{- if .name }}{{ $secrets = append $secrets . }}{{ end -}}
{{- end -}}

apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "mhics.metadata" (list . "" dict) | nindent 2 }}
spec:
  replicas: {{ int $v.replicaCount }}
  serviceName: {{ include "mhics.nodesService" . | quote }}
  # No node depends on another, so one that cannot start must not hold up the rest.
  podManagementPolicy: Parallel
  # In an upgrade, games get this long to settle before the next node drains.
  minReadySeconds: 10
  selector:
    matchLabels: {{- include "mhics.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "mhics.labels" (list . $v.podLabels) | nindent 8 }}
      {{- $checksum := print (include "mhics.config" .) (toJson $v.archetypes.files) | sha256sum }}
      annotations: {{- merge (dict "checksum/config" $checksum) $v.podAnnotations | toYaml | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ int $v.terminationGracePeriodSeconds }}
      {{- with $v.podSecurityContext }}
      securityContext: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- range $key := list "imagePullSecrets" "serviceAccountName" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with get $v $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if not $v.affinity }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{- include "mhics.selector" . | nindent 20 }}
      {{- end }}
      containers:
        - name: mhics
          image: {{ print $v.image.repository ":" ($v.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ $v.image.pullPolicy }}
          args:
            - serve
            - --config=/etc/mhics/config/mhics.yaml
            {{- if $v.cluster.existingSecret }}
            - --cluster-address=$(POD_NAME).{{ include "mhics.nodesService" . }}.{{ .Release.Namespace }}.svc:7411
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            {{- if $v.cluster.existingSecret }}
            - name: MHICS_CLUSTER
              valueFrom:
                secretKeyRef:
                  name: {{ quote $v.cluster.existingSecret }}
                  key: {{ quote $v.cluster.secretKey }}
            {{- end }}
            {{- if $v.cluster.caSecret }}
            - name: PGSSLROOTCERT
              value: /etc/mhics/database-ca/ca.crt
            {{- end }}
            {{- if and (dig "limits" "cpu" "" ($v.resources | default dict)) (not (hasKey $v.settings "frame-threads")) }}
            - name: MHICS_FRAME_THREADS
              valueFrom:
                resourceFieldRef: {resource: limits.cpu, divisor: "1"}
            {{- end }}
            {{- with $v.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: grpc, containerPort: 7411}
            - {name: metrics, containerPort: 7412}
          startupProbe:
            {{ $probe }}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: {{ div (add $v.startupTimeoutSeconds 4) 5 }}
          readinessProbe:
            {{ $probe }}
            periodSeconds: 5
            timeoutSeconds: 5
          # Never the health of mhics.storage: while saves fail, a restart would lose brains.
          livenessProbe:
            {{ $probe }}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          {{- if $v.cluster.existingSecret }}
          # The Service must drop this pod before its games reconnect.
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
          {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
          {{- with $v.resources }}
          resources: {{- toYaml . | nindent 12 }}
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /var/lib/mhics}
            - {name: config, mountPath: /etc/mhics/config, readOnly: true}
            - {name: archetypes, mountPath: /etc/mhics/archetypes, readOnly: true}
            {{- range $secrets }}
            - {name: {{ .folder }}, mountPath: /etc/mhics/{{ .folder }}, readOnly: true}
            {{- end }}
            {{- with $v.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ $name }}-config
        - name: archetypes
          configMap:
            name: {{ $v.archetypes.existingConfigMap | default (print $name "-archetype-files") | quote }}
        {{- range $secrets }}
        - name: {{ .folder }}
          secret:
            secretName: {{ quote .name }}
            defaultMode: 288 # 0440
            items:
              {{- range .keys }}
              - {key: {{ . }}, path: {{ . }}}
              {{- end }}
        {{- end }}
        {{- with $v.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $v.persistence.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ $v.persistence.size }}
