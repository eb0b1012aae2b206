# A service grows when its oldest due work has waited half a second, or when it is short of CPU.
# The lag needs an external-metrics adapter: docs/operations.md has the rule.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: handback-router }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: handback-router }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: handback-executor }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: handback-executor }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
    - type: External
      external:
        metric: { name: handback_due_lag_seconds, selector: { matchLabels: { kind: session } } }
        target: { type: Value, value: 500m }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: handback-delegate-worker }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: handback-delegate-worker }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
    - type: External
      external:
        metric: { name: handback_due_lag_seconds, selector: { matchLabels: { kind: delegate } } }
        target: { type: Value, value: 500m }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: handback-escalation }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: handback-escalation }
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
    - type: External
      external:
        metric: { name: handback_due_lag_seconds, selector: { matchLabels: { kind: notification } } }
        target: { type: Value, value: 500m }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: handback-desk-connector }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: handback-desk-connector }
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
    - type: External
      external:
        metric: { name: handback_due_lag_seconds, selector: { matchLabels: { kind: transfer } } }
        target: { type: Value, value: 500m }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: handback }
spec:
  # One pod at a time, so that each service keeps a copy.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: { matchLabels: { app.kubernetes.io/name: handback } }
