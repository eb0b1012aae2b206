# promtool test rules deploy/prometheus/alerts.test.yml
# Each alert is quiet at first. After 30 minutes it fires once, and not for the series that are sound.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="handback",service="router"}', values: 1x40 }
      - { series: 'up{job="handback",service="delegate-worker"}', values: 1x40 }
      - { series: 'up{job="handback",service="escalation"}', values: 1x40 }
      - { series: 'up{job="handback",service="desk-connector"}', values: 1x40 }
      - { series: 'up{job="handback",service="router",instance="b"}', values: 0x40 }
      - { series: 'up{job="handback",service="executor"}', values: 1x20 stale }
    alert_rule_test:
      - { alertname: HandbackServiceDown, eval_time: 3m }
      - alertname: HandbackServiceDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, service: executor }
            exp_annotations: { summary: 'No copy of executor answers.' }
  - interval: 1m
    input_series:
      - { series: 'handback_connection_up{to="store",instance="a"}', values: 1x20 0x20 }
      - { series: 'handback_connection_up{to="store",instance="b"}', values: 1x40 }
    alert_rule_test:
      - { alertname: HandbackStoreDown, eval_time: 3m }
      - alertname: HandbackStoreDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: 'A process cannot reach the store.' }
  - interval: 1m
    input_series:
      - { series: 'handback_connection_up{to="broker"}', values: 1x20 0x20 }
    alert_rule_test:
      - { alertname: HandbackBrokerDown, eval_time: 3m }
      - alertname: HandbackBrokerDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: 'A process cannot reach RabbitMQ.' }
  - interval: 1m
    input_series:
      - { series: 'handback_due_lag_seconds{kind="session",instance="a"}', values: 0x20 30x20 }
      - { series: 'handback_due_lag_seconds{kind="session",instance="b"}', values: 0x20 31x20 }
      - { series: 'handback_due_lag_seconds{kind="delegate"}', values: 0x28 30 0x10 }
    alert_rule_test:
      - { alertname: HandbackWorkIsLate, eval_time: 3m }
      - alertname: HandbackWorkIsLate
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, kind: session }
            exp_annotations: { summary: 'Work of the kind session is over 10 seconds late.' }
  - interval: 1m
    input_series:
      - { series: 'handback_inputs_set_aside_total{kind="session"}', values: 0x26 1x14 }
      - { series: 'handback_inputs_set_aside_total{kind="delegate"}', values: 0 1x40 }
    alert_rule_test:
      - { alertname: HandbackInputSetAside, eval_time: 0m }
      - alertname: HandbackInputSetAside
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, kind: session }
            exp_annotations: { summary: 'An input of the kind session was set aside.' }
  - interval: 1m
    input_series:
      - { series: 'handback_http_errors_total{code="INTERNAL_ERROR"}', values: 0x10 0+30x30 }
      - { series: 'handback_http_errors_total{code="NOT_FOUND"}', values: 0+30x40 }
    alert_rule_test:
      - { alertname: HandbackRequestsFail, eval_time: 3m }
      - alertname: HandbackRequestsFail
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, code: INTERNAL_ERROR }
            exp_annotations: { summary: 'Requests fail with INTERNAL_ERROR.' }
  - interval: 1m
    input_series:
      - { series: 'handback_turn_duration_seconds_bucket{project="shop",le="10"}', values: 0+8x40 }
      - { series: 'handback_turn_duration_seconds_bucket{project="shop",le="30"}', values: 0+10x40 }
      - { series: 'handback_turn_duration_seconds_bucket{project="shop",le="+Inf"}', values: 0+10x40 }
      - { series: 'handback_turn_duration_seconds_bucket{project="sound",le="10"}', values: 0+10x40 }
      - { series: 'handback_turn_duration_seconds_bucket{project="sound",le="30"}', values: 0+10x40 }
      - { series: 'handback_turn_duration_seconds_bucket{project="sound",le="+Inf"}', values: 0+10x40 }
    alert_rule_test:
      - { alertname: HandbackSlowTurns, eval_time: 3m }
      - alertname: HandbackSlowTurns
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, project: shop }
            exp_annotations: { summary: 'One turn in twenty of shop takes over 10 seconds.' }
  - interval: 1m
    input_series:
      - { series: 'handback_delegates_total{project="shop",outcome="timeout"}', values: 0+1x40 }
      - { series: 'handback_delegates_total{project="shop",outcome="success"}', values: 0+1x40 }
      - { series: 'handback_delegates_total{project="sound",outcome="timeout"}', values: 0+1x40 }
      - { series: 'handback_delegates_total{project="sound",outcome="success"}', values: 0+9x40 }
      - { series: 'handback_delegates_total{project="quiet",outcome="timeout"}', values: 0x20 1x20 }
    alert_rule_test:
      - { alertname: HandbackDelegatesFail, eval_time: 3m }
      - alertname: HandbackDelegatesFail
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, project: shop }
            exp_annotations: { summary: 'Over a fifth of the delegates of shop fail.' }
  - interval: 1m
    input_series:
      - { series: 'handback_tool_calls_total{project="shop",outcome="failure"}', values: 0+1x40 }
      - { series: 'handback_tool_calls_total{project="shop",outcome="success"}', values: 0+1x40 }
      - { series: 'handback_tool_calls_total{project="sound",outcome="failure"}', values: 0+1x40 }
      - { series: 'handback_tool_calls_total{project="sound",outcome="success"}', values: 0+9x40 }
      - { series: 'handback_tool_calls_total{project="quiet",outcome="failure"}', values: 0x20 1x20 }
    alert_rule_test:
      - { alertname: HandbackToolsFail, eval_time: 3m }
      - alertname: HandbackToolsFail
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, project: shop }
            exp_annotations: { summary: 'Over a fifth of the tool calls of shop fail.' }
  - interval: 1m
    input_series:
      - { series: 'handback_model_calls_total{project="shop",outcome="failure"}', values: 0+1x40 }
      - { series: 'handback_model_calls_total{project="shop",outcome="success"}', values: 0+1x40 }
      - { series: 'handback_model_calls_total{project="sound",outcome="failure"}', values: 0+1x40 }
      - { series: 'handback_model_calls_total{project="sound",outcome="success"}', values: 0+9x40 }
      - { series: 'handback_model_calls_total{project="quiet",outcome="failure"}', values: 0x20 1x20 }
    alert_rule_test:
      - { alertname: HandbackModelFails, eval_time: 3m }
      - alertname: HandbackModelFails
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, project: shop }
            exp_annotations: { summary: 'Over a fifth of the model requests of shop fail.' }
  - interval: 1m
    input_series:
      - { series: 'handback_memory_errors_total{project="shop"}', values: 0x26 1x14 }
      - { series: 'handback_memory_errors_total{project="sound"}', values: 0 1x40 }
    alert_rule_test:
      - { alertname: HandbackMemoryErrors, eval_time: 0m }
      - alertname: HandbackMemoryErrors
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, project: shop }
            exp_annotations: { summary: 'An agent of shop could not store a value.' }
  - interval: 1m
    input_series:
      - { series: 'handback_transfer_failures_total{project="shop"}', values: 0x26 1x14 }
      - { series: 'handback_transfer_failures_total{project="sound"}', values: 0 1x40 }
    alert_rule_test:
      - { alertname: HandbackTransfersFail, eval_time: 0m }
      - alertname: HandbackTransfersFail
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, project: shop }
            exp_annotations: { summary: 'A customer of shop reached no person.' }
  - interval: 1m
    input_series:
      - { series: 'handback_deliveries_total{project="shop",outcome="given_up"}', values: 0x26 1x14 }
      - { series: 'handback_deliveries_total{project="sound",outcome="given_up"}', values: 0 1x40 }
      - { series: 'handback_deliveries_total{project="sound",outcome="retried"}', values: 0x26 3x14 }
    alert_rule_test:
      - { alertname: HandbackDeliveriesFail, eval_time: 0m }
      - alertname: HandbackDeliveriesFail
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, project: shop }
            exp_annotations: { summary: 'A desk or a webhook of shop does not take what is sent.' }
  - interval: 1m
    input_series:
      - { series: 'handback_tasks_breached{project="shop"}', values: 0x20 2x20 }
      - { series: 'handback_tasks_breached{project="sound"}', values: 0x40 }
    alert_rule_test:
      - { alertname: HandbackTasksBreached, eval_time: 3m }
      - alertname: HandbackTasksBreached
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, project: shop }
            exp_annotations: { summary: 'Open tasks of shop have missed their targets.' }
