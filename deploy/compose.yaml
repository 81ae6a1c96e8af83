# Two simulators, a judge, PostgreSQL and Redis. docs/deployment.md has the steps.
name: sparring

x-environment: &environment
  SPARRING_HOST: 0.0.0.0
  # Ports are published on loopback alone. To go further, end TLS at a proxy in front of them.
  SPARRING_BEHIND_TLS_PROXY: "true"
  SPARRING_DATABASE_URL: postgresql://sparring:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/sparring
  SPARRING_REDIS_URL: redis://redis:6379

x-service: &service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    args:
      EXTRAS: ${SPARRING_EXTRAS:-}
  init: true
  restart: unless-stopped
  # Calls get 30 s to finish, and then runs get 30 s.
  stop_grace_period: 70s
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/healthz')"]
    interval: 10s
    start_period: 30s

x-simulator: &simulator
  <<: *service
  command: [serve, simulator]
  environment:
    <<: *environment
    ANTHROPIC_API_KEY: ${SIMULATOR_ANTHROPIC_API_KEY:-}
    JUDGE_API_BASE_URL: grpc://judge:50052
    JUDGE_API_TOKEN: ${JUDGE_API_TOKEN:-}
    SPARRING_AGENT_HOSTS: ${SPARRING_AGENT_HOSTS:-}
  # Both simulators must see the same recordings.
  volumes: ["home:/var/lib/sparring"]

services:
  simulator-1:
    <<: *simulator
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:50051:50051"]

  simulator-2:
    <<: *simulator
    ports: ["127.0.0.1:8081:8080", "127.0.0.1:50053:50051"]

  judge:
    <<: *service
    command: [serve, judge, --http-port, "8080"]
    environment:
      <<: *environment
      ANTHROPIC_API_KEY: ${JUDGE_ANTHROPIC_API_KEY:-}

  postgres:
    image: postgres:17
    command: [postgres, -c, max_connections=200]
    restart: unless-stopped
    environment:
      POSTGRES_USER: sparring
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sparring]
      interval: 2s
      retries: 30

  redis:
    image: redis:8
    restart: unless-stopped
    # It holds only the last minute's counts, so nothing is saved.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  home:
  postgres:
