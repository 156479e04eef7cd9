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
