# Leave this file out if Grafana has your Prometheus already: the dashboards let you choose one.
apiVersion: 1
datasources:
  - name: Prometheus for mhics
    uid: mhics-prometheus
    type: prometheus
    access: proxy
    url: http://127.0.0.1:9090
    jsonData:
      timeInterval: 15s # The scrape interval.
