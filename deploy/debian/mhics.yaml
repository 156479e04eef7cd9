# Settings of the mhics service. Each key is a flag of `mhics serve --help`, without the --.
# A relative path starts in this file's folder. After a change: systemctl restart mhics

data: /var/lib/mhics/data
# The server starts only if there is one here. /usr/share/mhics/archetypes has some to copy.
archetypes: archetypes
backup-dir: /var/lib/mhics/backups
audit-log: /var/log/mhics/audit.jsonl

# Two days of snapshots, each a full copy of the brains, and a week of daily backups.
snapshot-interval: 21600
snapshot-keep: 8
backup-keep: 7

listen: 127.0.0.1:7411
metrics: 127.0.0.1:7412

# On loopback, every user of this machine may do everything. Any other address needs these files,
# readable by the group mhics; /usr/share/mhics/docs/access.md says how to make them.
#tls-cert-file: secrets/server.pem
#tls-key-file: secrets/server.key
#game-token-file: secrets/game.token
#read-token-file: secrets/read.token
#admin-token-file: secrets/admin.token

#memory-budget: 1GiB
#decision-log: 128MiB
#save-interval: 10
#log-format: json
#log-level: info
