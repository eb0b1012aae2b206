# docs/operations.md says what to do about each.
groups:
  - name: handback
    rules:
      - alert: HandbackServiceDown
        expr: |
          max by (service) (
            absent(up{job="handback",service="router"})
            or absent(up{job="handback",service="executor"})
            or absent(up{job="handback",service="delegate-worker"})
            or absent(up{job="handback",service="escalation"})
            or absent(up{job="handback",service="desk-connector"})
          )
          or max by (service) (up{job="handback"}) == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: 'No copy of {{ $labels.service }} answers.' }
      - alert: HandbackStoreDown
        expr: min(handback_connection_up{to="store"}) == 0
        for: 1m
        labels: { severity: critical }
        annotations: { summary: 'A process cannot reach the store.' }
      - alert: HandbackBrokerDown
        expr: min(handback_connection_up{to="broker"}) == 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: 'A process cannot reach RabbitMQ.' }
      - alert: HandbackWorkIsLate
        expr: max by (kind) (handback_due_lag_seconds) > 10
        for: 2m
        labels: { severity: critical }
        annotations: { summary: 'Work of the kind {{ $labels.kind }} is over 10 seconds late.' }
      - alert: HandbackInputSetAside
        expr: sum by (kind) (increase(handback_inputs_set_aside_total[15m])) > 0
        labels: { severity: critical }
        annotations: { summary: 'An input of the kind {{ $labels.kind }} was set aside.' }
      - alert: HandbackRequestsFail
        expr: sum by (code) (rate(handback_http_errors_total{code=~"INTERNAL_ERROR|SERVICE_UNAVAILABLE|TURN_TIMEOUT"}[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations: { summary: 'Requests fail with {{ $labels.code }}.' }
      - alert: HandbackSlowTurns
        expr: histogram_quantile(0.95, sum by (project, le) (rate(handback_turn_duration_seconds_bucket[5m]))) > 10
        for: 10m
        labels: { severity: warning }
        annotations: { summary: 'One turn in twenty of {{ $labels.project }} takes over 10 seconds.' }
      - alert: HandbackDelegatesFail
        expr: |
          sum by (project) (increase(handback_delegates_total{outcome!="success"}[10m]))
            / sum by (project) (increase(handback_delegates_total[10m])) > 0.2
          and sum by (project) (increase(handback_delegates_total[10m])) >= 10
        for: 5m
        labels: { severity: warning }
        annotations: { summary: 'Over a fifth of the delegates of {{ $labels.project }} fail.' }
      - alert: HandbackToolsFail
        expr: |
          sum by (project) (increase(handback_tool_calls_total{outcome="failure"}[10m]))
            / sum by (project) (increase(handback_tool_calls_total[10m])) > 0.2
          and sum by (project) (increase(handback_tool_calls_total[10m])) >= 10
        for: 5m
        labels: { severity: warning }
        annotations: { summary: 'Over a fifth of the tool calls of {{ $labels.project }} fail.' }
      - alert: HandbackModelFails
        expr: |
          sum by (project) (increase(handback_model_calls_total{outcome="failure"}[10m]))
            / sum by (project) (increase(handback_model_calls_total[10m])) > 0.2
          and sum by (project) (increase(handback_model_calls_total[10m])) >= 10
        for: 5m
        labels: { severity: warning }
        annotations: { summary: 'Over a fifth of the model requests of {{ $labels.project }} fail.' }
      - alert: HandbackMemoryErrors
        expr: sum by (project) (increase(handback_memory_errors_total[15m])) > 0
        labels: { severity: warning }
        annotations: { summary: 'An agent of {{ $labels.project }} could not store a value.' }
      - alert: HandbackTransfersFail
        expr: sum by (project) (increase(handback_transfer_failures_total[15m])) > 0
        labels: { severity: warning }
        annotations: { summary: 'A customer of {{ $labels.project }} reached no person.' }
      - alert: HandbackDeliveriesFail
        expr: |
          sum by (project) (increase(handback_deliveries_total{outcome="given_up"}[15m])) > 0
          or sum by (project) (increase(handback_deliveries_total{outcome="retried"}[15m])) >= 10
        labels: { severity: warning }
        annotations: { summary: 'A desk or a webhook of {{ $labels.project }} does not take what is sent.' }
      - alert: HandbackTasksBreached
        expr: max by (project) (handback_tasks_breached) > 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: 'Open tasks of {{ $labels.project }} have missed their targets.' }
