apiVersion: v1
kind: Service
metadata: { name: handback-router }
spec:
  selector: { app.kubernetes.io/component: router }
  ports: [{ name: http, port: 80, targetPort: http }]
---
apiVersion: v1
kind: Service
metadata: { name: handback-desk-connector }
spec:
  selector: { app.kubernetes.io/component: desk-connector }
  ports: [{ name: http, port: 80, targetPort: http }]
---
# The controller must not buffer responses, and should let a request wait five minutes: a turn may.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: handback }
spec:
  tls: [{ hosts: [handback.example.com], secretName: handback-tls }]
  rules:
    - host: handback.example.com
      http:
        paths:
          - path: /desks/
            pathType: Prefix
            backend: { service: { name: handback-desk-connector, port: { name: http } } }
          - path: /
            pathType: Prefix
            backend: { service: { name: handback-router, port: { name: http } } }
