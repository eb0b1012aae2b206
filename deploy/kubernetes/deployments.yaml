# What differs between the services. The rest is in every-deployment.yaml, and the number of copies in scaling.yaml.
apiVersion: apps/v1
kind: Deployment
metadata: { name: handback-router }
spec:
  selector: { matchLabels: { app.kubernetes.io/component: router } }
  template:
    metadata: { labels: { app.kubernetes.io/component: router } }
    spec:
      containers: [{ name: handback, args: [serve, --only, router] }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: handback-executor }
spec:
  selector: { matchLabels: { app.kubernetes.io/component: executor } }
  template:
    metadata: { labels: { app.kubernetes.io/component: executor } }
    spec:
      containers: [{ name: handback, args: [serve, --only, executor] }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: handback-delegate-worker }
spec:
  selector: { matchLabels: { app.kubernetes.io/component: delegate-worker } }
  template:
    metadata: { labels: { app.kubernetes.io/component: delegate-worker } }
    spec:
      containers: [{ name: handback, args: [serve, --only, delegate-worker] }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: handback-escalation }
spec:
  selector: { matchLabels: { app.kubernetes.io/component: escalation } }
  template:
    metadata: { labels: { app.kubernetes.io/component: escalation } }
    spec:
      containers: [{ name: handback, args: [serve, --only, escalation] }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: handback-desk-connector }
spec:
  selector: { matchLabels: { app.kubernetes.io/component: desk-connector } }
  template:
    metadata: { labels: { app.kubernetes.io/component: desk-connector } }
    spec:
      containers: [{ name: handback, args: [serve, --only, desk-connector] }]
