global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: handback
    authorization:
      # The value of HANDBACK_METRICS_KEY.
      credentials_file: /run/secrets/metrics_key
    # A name leads to every copy of its service, so scaled services are scraped too.
    dns_sd_configs:
      - names: [router, executor, delegate-worker, escalation, desk-connector]
        type: A
        port: 3000
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service
