# Prometheus as compose.yaml runs it.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - /etc/prometheus/rules.yml

scrape_configs:
  - job_name: mhics
    static_configs:
      - targets: ["mhics:7412"]
    scheme: https
    tls_config:
      ca_file: /run/secrets/server.pem
    authorization:
      credentials_file: /run/secrets/read.token
