# A cluster on one machine. docs/operations.md says how to make the secrets in .env, and start it.
name: handback

x-service: &service
  image: handback:0.1.0
  pull_policy: never
  init: true
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  # A process drains for up to 25 seconds.
  stop_grace_period: 30s
  environment:
    REDIS_URL: redis://:${REDIS_PASSWORD:?make it with openssl rand -hex 32}@redis:6379
    AMQP_URL: amqp://handback:${RABBITMQ_PASSWORD:?make it with openssl rand -hex 32}@rabbitmq:5672
    HANDBACK_SECRET: ${HANDBACK_SECRET:?make it with openssl rand -hex 32}
    HANDBACK_API_KEY: ${HANDBACK_API_KEY:?make it with openssl rand -hex 32}
    HANDBACK_METRICS_KEY: ${HANDBACK_METRICS_KEY:?make it with openssl rand -hex 32}
    # Where remote agents reach the router. An async handoff needs it.
    HANDBACK_PUBLIC_URL: ${HANDBACK_PUBLIC_URL:-}
    # Left empty, each has its default: see docs/cli.md.
    HANDBACK_NAMESPACE: ${HANDBACK_NAMESPACE:-}
    HANDBACK_TRUSTED_PROXIES: ${HANDBACK_TRUSTED_PROXIES:-}
    HANDBACK_KEY_RATE: ${HANDBACK_KEY_RATE:-}
    HANDBACK_TOKEN_RATE: ${HANDBACK_TOKEN_RATE:-}
    HANDBACK_MAX_TURNS: ${HANDBACK_MAX_TURNS:-}
    HANDBACK_MAX_STREAMS: ${HANDBACK_MAX_STREAMS:-}
    HANDBACK_DELEGATE_TIMEOUT: ${HANDBACK_DELEGATE_TIMEOUT:-}
    HANDBACK_REMOTE_MAX_WAIT: ${HANDBACK_REMOTE_MAX_WAIT:-}
    HANDBACK_LOG_LEVEL: ${HANDBACK_LOG_LEVEL:-}
  # The values that projects read as ${NAME}.
  env_file:
    - { path: projects.env, required: false }
  depends_on:
    redis: { condition: service_healthy }
    rabbitmq: { condition: service_started }
  healthcheck:
    test:
      - CMD
      - node
      - -e
      - "fetch('http://127.0.0.1:3000/health/ready').then(({ ok }) => process.exit(ok ? 0 : 1))"
    interval: 10s
    start_period: 60s

# Ports are published on loopback alone. Put a proxy with TLS in front, and send /desks/ to the desk connector.
services:
  router:
    <<: *service
    # The other services use the image that this one builds.
    build: { context: ., dockerfile: deploy/Dockerfile }
    pull_policy: build
    command: [serve, --only, router, /projects]
    volumes: ['${HANDBACK_PROJECTS:-./examples}:/projects:ro']
    ports: ['127.0.0.1:3000:3000']
  executor:
    <<: *service
    command: [serve, --only, executor]
  delegate-worker:
    <<: *service
    command: [serve, --only, delegate-worker]
  escalation:
    <<: *service
    command: [serve, --only, escalation]
  desk-connector:
    <<: *service
    command: [serve, --only, desk-connector]
    ports: ['127.0.0.1:3001:3000']

  redis:
    image: redis:8
    restart: unless-stopped
    command: >-
      redis-server --appendonly yes --appendfsync always
      --maxmemory ${REDIS_MAXMEMORY:-2gb} --maxmemory-policy noeviction
      --requirepass ${REDIS_PASSWORD}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes: ['redis:/data']
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 5s
      start_period: 5m
  rabbitmq:
    image: rabbitmq:4
    restart: unless-stopped
    # It keeps its data under its host's name.
    hostname: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: handback
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD}
    volumes: ['rabbitmq:/var/lib/rabbitmq']

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    restart: unless-stopped
    secrets: [metrics_key]
    volumes: ['./deploy/prometheus:/etc/prometheus:ro', 'prometheus:/prometheus']
  grafana:
    image: grafana/grafana:12.1.0
    profiles: [monitoring]
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?make it with openssl rand -hex 32}
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ['127.0.0.1:3002:3000']

secrets:
  metrics_key: { environment: HANDBACK_METRICS_KEY }

volumes:
  redis:
  rabbitmq:
  prometheus:
  grafana:
