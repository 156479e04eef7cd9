# The image's settings. MHICS_ variables and flags win over them.
data: /var/lib/mhics/data
backup-dir: /var/lib/mhics/backups
backup-keep: 7
snapshot-interval: 21600
snapshot-keep: 8
archetypes: /etc/mhics/archetypes
log-format: json
# At these addresses the server starts only with TLS and tokens, or with MHICS_INSECURE=true.
listen: 0.0.0.0:7411
metrics: 0.0.0.0:7412
