# Add this to compose.yaml with a second -f, and the collector keeps its store in ClickHouse.
services:
  collector:
    environment:
      LOOPSCOPE_STORE: http://clickhouse:8123/loopscope
      CLICKHOUSE_USER: loopscope
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?set it to a new password for ClickHouse}
    # It need not wait until ClickHouse is ready: it answers 503 meanwhile, and devices try again.
    depends_on: [clickhouse]

  # It publishes no port, so only the collector can reach it.
  clickhouse:
    image: docker.io/clickhouse/clickhouse-server:26.8
    environment:
      CLICKHOUSE_USER: loopscope
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?set it to a new password for ClickHouse}
    volumes:
      - clickhouse:/var/lib/clickhouse
    restart: unless-stopped
    ulimits:
      nofile: 262144

volumes:
  clickhouse:
