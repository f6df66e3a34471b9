# A whole cluster on one machine: PostgreSQL, three OpenSearch nodes, workers and a web node. See docs/cluster.md.
#
#   export POSTGRES_PASSWORD=$(openssl rand -hex 16) FEEDHUNT_CONTACT=me@example.org   # keep both, as in deploy/.env
#   docker compose -f deploy/compose.yaml up -d --scale worker=3
#
# The servers are on an internal network with no published port, which is why OpenSearch runs without passwords here.

name: feedhunt

x-feedhunt: &feedhunt
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    args:
      EXTRAS: "[cluster,meaning]"
  environment:
    FEEDHUNT_DATABASE_URL: postgresql://feedhunt:${POSTGRES_PASSWORD:?set it, to letters and digits}@postgres/feedhunt
    FEEDHUNT_SEARCH_URL: http://search1:9200,http://search2:9200,http://search3:9200
    FEEDHUNT_CONTACT: ${FEEDHUNT_CONTACT:-}
    FEEDHUNT_PUBLIC_URL: ${FEEDHUNT_PUBLIC_URL:-}
  networks: [outside, servers]
  init: true
  restart: unless-stopped
  depends_on:
    postgres: {condition: service_healthy}
    search1: {condition: service_healthy}

x-search-settings: &search-settings
  cluster.name: feedhunt
  discovery.seed_hosts: search1,search2,search3
  cluster.initial_cluster_manager_nodes: search1,search2,search3
  OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
  DISABLE_INSTALL_DEMO_CONFIG: "true"
  DISABLE_SECURITY_PLUGIN: "true"

x-search: &search
  image: opensearchproject/opensearch:3.5.0
  networks: [servers]
  restart: unless-stopped
  depends_on:
    sysctl: {condition: service_completed_successfully}
  ulimits:
    nofile: {soft: 65536, hard: 65536}
  healthcheck:
    test: [CMD, curl, -fsS, "http://127.0.0.1:9200/_cluster/health"]
    interval: 10s
    start_period: 2m

services:
  worker:
    <<: *feedhunt
    command: [run]

  web:
    <<: *feedhunt
    command: [serve]
    ports: ["127.0.0.1:8470:8470"]

  postgres:
    image: pgvector/pgvector:pg17
    command: [postgres, -c, max_connections=200, -c, shared_buffers=1GB, -c, max_wal_size=4GB]
    environment:
      POSTGRES_USER: feedhunt
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it, to letters and digits}
    networks: [servers]
    restart: unless-stopped
    shm_size: 256mb
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, feedhunt]
      interval: 5s
      start_period: 1m

  # OpenSearch exits below this limit. It is the whole machine's, so `sysctls` cannot set it.
  sysctl:
    image: busybox:1.37
    command: [sh, -c, '[ "$$(sysctl -n vm.max_map_count)" -ge 262144 ] || sysctl -w vm.max_map_count=262144']
    privileged: true
    network_mode: none

  search1:
    <<: *search
    environment: {<<: *search-settings, node.name: search1}
    volumes: ["search1:/usr/share/opensearch/data"]

  search2:
    <<: *search
    environment: {<<: *search-settings, node.name: search2}
    volumes: ["search2:/usr/share/opensearch/data"]

  search3:
    <<: *search
    environment: {<<: *search-settings, node.name: search3}
    volumes: ["search3:/usr/share/opensearch/data"]

networks:
  outside:
  servers:
    internal: true

volumes:
  postgres:
  search1:
  search2:
  search3:
