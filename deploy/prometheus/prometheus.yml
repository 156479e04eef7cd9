# Scrapes one mhics server on this machine. To use a Prometheus that you already have, copy the job
# and the rule file into its configuration; the rules expect the job to be named mhics.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules.yml

scrape_configs:
  - job_name: mhics
    static_configs:
      - targets: ["127.0.0.1:7412"]
    # For a server with tokens: a file with one read token and nothing else.
    # authorization:
    #   credentials_file: secrets/read.token
    # For a server with TLS. Under mutual TLS, add cert_file and key_file to tls_config.
    # scheme: https
    # tls_config:
    #   ca_file: secrets/server.pem
