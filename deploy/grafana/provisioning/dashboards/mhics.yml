apiVersion: 1
providers:
  - name: mhics
    folder: mhics
    type: file
    options:
      path: /var/lib/grafana/dashboards/mhics # Where you put the files of deploy/grafana/dashboards.
