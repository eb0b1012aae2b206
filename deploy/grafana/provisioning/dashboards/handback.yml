apiVersion: 1
providers:
  - name: Handback
    type: file
    options:
      path: /etc/grafana/dashboards
