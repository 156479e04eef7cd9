# Grafana's data source as compose.yaml runs it.
apiVersion: 1
datasources:
  - name: Prometheus for mhics
    uid: mhics-prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      timeInterval: 15s # The scrape interval.
