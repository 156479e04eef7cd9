# docs/kubernetes.md has a first install. The chart makes no Secret: it takes the names of yours.

# More than 1 needs cluster.existingSecret.
replicaCount: 1

image:
  # Required: where you pushed the image of deploy/Dockerfile.
  repository: ""
  # By default, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Give one of the two.
archetypes:
  # A ConfigMap whose keys end in .yaml or .yml. Pods read it when they start.
  existingConfigMap: ""
  # File names and their text. A change restarts the pods.
  files: {}

cluster:
  # A Secret with a PostgreSQL connection string. Without one, the release is a single node. Setting
  # it later moves that node's brains into the database.
  existingSecret: ""
  secretKey: uri
  # A Secret with ca.crt, the authority of the database's certificate. Needed unless the connection
  # string sets sslmode or sslrootcert.
  caSecret: ""

tls:
  # A Secret with tls.crt and tls.key.
  existingSecret: ""
  # A Secret with ca.crt. Only clients with a certificate from those authorities can connect.
  clientCaSecret: ""

tokens:
  # A Secret with game.token, read.token and admin.token.
  existingSecret: ""

# Allows a release without TLS or tokens, for ports that a service mesh protects.
insecure: false

# Flags of `mhics serve`, without the --, such as memory-budget or cluster-lease. The chart itself
# sets the addresses, the data and archetype folders, and the flags for the values above.
# A single node's backup-dir is on its own volume, unless given here. A cluster takes none.
# Unless given here, backup-keep is 7, and snapshot-interval 21600 with a snapshot-keep of 8.
settings:
  log-format: json

# Each pod's volume. Kubernetes refuses to change these in an upgrade.
persistence:
  size: 20Gi
  # By default, the cluster's default class.
  storageClass: ""

# The Service for games and commands.
service:
  type: ClusterIP
  port: 7411
  annotations: {}

# Stopping saves every brain. What is unsaved after this long is lost.
terminationGracePeriodSeconds: 300

# How long a start may take, with the recovery of the store, before the pod is restarted.
startupTimeoutSeconds: 600

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# Needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 15s
  # The key of tokens.existingSecret that holds one read token and nothing else.
  tokenKey: read.token
  # The key of tls.existingSecret that holds the authority. If empty, Prometheus trusts its system's.
  caKey: ca.crt
  # A name in the certificate. By default, that of the Service: NAME.NAMESPACE.svc.
  serverName: ""
  # With tls.clientCaSecret: a Secret with Prometheus's own tls.crt and tls.key.
  clientCertSecret: ""

# The alerts. Needs the Prometheus Operator.
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's dashboard sidecar.
dashboards:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}

# The name of the StatefulSet and the Service. By default, the release's, with -mhics if it lacks that.
fullnameOverride: ""

# The rest goes into the pod as it is.

# A CPU limit also sets frame-threads, unless settings does.
resources:
  requests:
    cpu: 1
    memory: 2Gi
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 7411
  runAsGroup: 7411
  fsGroup: 7411
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
podAnnotations: {}
podLabels: {}
serviceAccountName: ""
priorityClassName: ""
nodeSelector: {}
tolerations: []
# If empty, pods prefer different machines.
affinity: {}
topologySpreadConstraints: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
