# The part of the Prometheus Operator's two kinds that the chart may use. Other fields are refused.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: servicemonitors.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: ServiceMonitor, plural: servicemonitors}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [selector, endpoints]
              properties:
                selector:
                  type: object
                  properties:
                    matchLabels: {type: object, additionalProperties: {type: string}}
                endpoints:
                  type: array
                  items:
                    type: object
                    properties:
                      port: {type: string}
                      path: {type: string}
                      scheme: {type: string, enum: [http, https]}
                      interval: {type: string, pattern: "^([0-9]+(ms|[smhdwy]))+$"}
                      relabelings:
                        type: array
                        items:
                          type: object
                          properties:
                            action: {type: string, enum: [replace, keep, drop]}
                            sourceLabels: {type: array, items: {type: string}}
                            targetLabel: {type: string}
                            replacement: {type: string}
                      authorization:
                        type: object
                        properties:
                          credentials: &secret_key
                            type: object
                            required: [key]
                            properties: {name: {type: string}, key: {type: string}}
                      tlsConfig:
                        type: object
                        properties:
                          serverName: {type: string}
                          ca: {type: object, properties: {secret: *secret_key}}
                          cert: {type: object, properties: {secret: *secret_key}}
                          keySecret: *secret_key
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: prometheusrules.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: PrometheusRule, plural: prometheusrules}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [groups]
              properties:
                groups:
                  type: array
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      interval: &duration {type: string, pattern: "^([0-9]+(ms|[smhdwy]))+$"}
                      rules:
                        type: array
                        items:
                          type: object
                          required: [expr]
                          properties:
                            alert: {type: string}
                            record: {type: string}
                            expr: {x-kubernetes-int-or-string: true}
                            for: *duration
                            keep_firing_for: *duration
                            labels: &texts {type: object, additionalProperties: {type: string}}
                            annotations: *texts
