# The whole platform on one host. docs/operations.md says how to make the passwords and start it.
name: claimdesk

x-claimdesk: &claimdesk
  image: claimdesk-web
  pull_policy: never
  init: true
  restart: unless-stopped
  stop_grace_period: 1m
  env_file: [{path: claimdesk.env, required: false}]
  environment:
    CLAIMDESK_DATABASE_URL: postgresql://claimdesk:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/claimdesk
    CLAIMDESK_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in deploy/.env}@redis/0
    CLAIMDESK_SEARCH_URL: http://elasticsearch:9200
    CLAIMDESK_SEARCH_PASSWORD: ${ELASTIC_PASSWORD:?set it in deploy/.env}
  networks: [servers, outside]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  # Every worker touches this file while its main loop runs.
  healthcheck:
    test: find "$$CLAIMDESK_HOME/alive/$$HOSTNAME" -mmin -2 | grep -q .
    interval: 30s
    start_period: 1m

x-server: &server
  restart: unless-stopped
  networks: [servers]

services:
  migrate:
    <<: *claimdesk
    build: {context: .., dockerfile: deploy/Dockerfile, target: web}
    command: migrate
    restart: "no"
    healthcheck: {disable: true}
    depends_on:
      postgres: {condition: service_healthy}
      elasticsearch: {condition: service_healthy}

  web:
    <<: *claimdesk
    ports: ["${SITE_ADDRESS:-127.0.0.1:8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 30s

  scheduler:
    <<: *claimdesk
    command: worker scheduler

  retrieval:
    <<: *claimdesk
    command: worker retrieval

  models:
    <<: *claimdesk
    image: claimdesk-worker
    build: {context: .., dockerfile: deploy/Dockerfile, target: worker}
    command: worker models
    volumes: [models:/data]

  postgres:
    <<: *server
    image: postgres:17
    shm_size: 256mb
    environment:
      POSTGRES_USER: claimdesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, claimdesk]
      interval: 5s
      retries: 24

  redis:
    <<: *server
    image: redis:7
    # It holds only wake-up calls, which the scheduler sends again, so it saves nothing.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in deploy/.env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in deploy/.env}
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 5s
      retries: 12

  elasticsearch:
    <<: *server
    image: elasticsearch:9.1.5
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?set it in deploy/.env}
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: [elasticsearch:/usr/share/elasticsearch/data]
    healthcheck:
      test: curl -fs -u "elastic:$$ELASTIC_PASSWORD" "127.0.0.1:9200/_cluster/health?wait_for_status=yellow"
      interval: 10s
      retries: 30

networks:
  servers: {internal: true}
  outside: {}

volumes:
  postgres: {}
  elasticsearch: {}
  models: {}
