apiVersion: apps/v1
kind: Deployment
metadata: { name: every-deployment }
spec:
  strategy: { rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } }
  template:
    spec:
      # 5 seconds to leave the load balancer, then up to 25 to drain.
      terminationGracePeriodSeconds: 35
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: { app.kubernetes.io/name: handback } }
          matchLabelKeys: [app.kubernetes.io/component]
      containers:
        - name: handback
          image: handback
          envFrom: [{ configMapRef: { name: handback } }, { secretRef: { name: handback } }]
          ports: [{ name: http, containerPort: 3000 }]
          # A process listens only once Redis has answered.
          startupProbe:
            { httpGet: { path: /health/live, port: http }, periodSeconds: 2, failureThreshold: 150 }
          livenessProbe: { httpGet: { path: /health/live, port: http }, timeoutSeconds: 5 }
          readinessProbe:
            { httpGet: { path: /health/ready, port: http }, periodSeconds: 2, timeoutSeconds: 2 }
          lifecycle: { preStop: { exec: { command: [sleep, '5'] } } }
          resources: { requests: { cpu: 500m, memory: 256Mi }, limits: { memory: 1Gi } }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
