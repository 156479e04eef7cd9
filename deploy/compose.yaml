# mhics with Prometheus and Grafana. From the root of the source tree:
#   deploy/make_secrets
#   docker compose --file deploy/compose.yaml up --detach
# docs/installing.md says how to use your own archetypes, and how to serve other machines.

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  mhics:
    <<: *confined
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    read_only: true
    stop_grace_period: 5m # Stopping saves every brain.
    environment:
      MHICS_TLS_CERT_FILE: /run/secrets/server.pem
      MHICS_TLS_KEY_FILE: /run/secrets/server.key
      MHICS_GAME_TOKEN_FILE: /run/secrets/game.token
      MHICS_READ_TOKEN_FILE: /run/secrets/read.token
      MHICS_ADMIN_TOKEN_FILE: /run/secrets/admin.token
      MHICS_INSPECTOR: "true"
      MHICS_SNAPSHOT_INTERVAL: "3600"
      MHICS_SNAPSHOT_KEEP: "24"
      # For commands in the container, such as: docker compose exec mhics mhics brain list
      MHICS_SERVER_CA_FILE: /run/secrets/server.pem
      MHICS_TOKEN_FILE: /run/secrets/admin.token
    secrets: [server.pem, server.key, game.token, read.token, admin.token]
    volumes:
      - brains:/var/lib/mhics
      - ${ARCHETYPES:-../archetypes}:/etc/mhics/archetypes:ro
    ports:
      - ${GAME_ADDRESS:-127.0.0.1}:7411:7411
      - 127.0.0.1:7412:7412
    healthcheck:
      test: [CMD, mhics, archetype, list, --token-file, /run/secrets/read.token]
      interval: 30s
      start_period: 1m

  # It asks for no password, so its port is not published.
  prometheus:
    <<: *confined
    image: prom/prometheus:v2.53.4
    secrets: [server.pem, read.token]
    volumes:
      - metrics:/prometheus
      - ./docker/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./prometheus/rules.yml:/etc/prometheus/rules.yml:ro

  grafana:
    <<: *confined
    image: grafana/grafana:11.6.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana.password
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    secrets: [grafana.password]
    volumes:
      - grafana:/var/lib/grafana
      - ./docker/datasource.yml:/etc/grafana/provisioning/datasources/mhics.yml:ro
      - ./grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./grafana/dashboards:/var/lib/grafana/dashboards/mhics:ro
    ports:
      - 127.0.0.1:3000:3000

secrets:
  server.pem: {file: secrets/server.pem}
  server.key: {file: secrets/server.key}
  game.token: {file: secrets/game.token}
  read.token: {file: secrets/read.token}
  admin.token: {file: secrets/admin.token}
  grafana.password: {file: secrets/grafana.password}

volumes:
  brains: {name: mhics-brains}
  metrics: {name: mhics-metrics}
  grafana: {name: mhics-grafana}
