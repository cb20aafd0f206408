# A stack for one machine: docker compose -f docker/compose.yaml up --build
# This OpenSearch has no sign-in, so every port is published on loopback only.
name: swkeys

x-swkeys: &swkeys
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment:
    SWKEYS_URL: http://opensearch:9200
    SWKEYS_BROKER: redis://redis:6379/0
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  opensearch:
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["opensearch:/usr/share/opensearch/data"]
    healthcheck:
      test: [CMD, curl, -fsS, "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=3s"]
      interval: 10s
      start_period: 2m
    restart: unless-stopped

  redis:
    image: redis:8-alpine
    # Nothing is kept: progress lives in the cluster, and lost messages are sent again.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

  worker:
    <<: *swkeys
    command: [worker]
    depends_on:
      opensearch: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, swkeys, health, --local]
      interval: 30s
      timeout: 20s
      start_period: 1m
    stop_grace_period: 1m

  page:
    <<: *swkeys
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      opensearch: {condition: service_healthy}

volumes:
  opensearch:
