# This file has never been run: the machine that builds Causette has no Docker engine.
services:
  causette:
    build: .
    ports: ["3000:3000"]
    environment:
      CAUSETTE_PASSWORD: ${CAUSETTE_PASSWORD:?choose a password for the page}
      XAI_API_KEY: ${XAI_API_KEY:?give a key, or name another provider in this file}
      OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
      CAUSETTE_JAEGER_URL: http://localhost:16686
    volumes: ["state:/state"]
    stop_grace_period: 30s
    restart: unless-stopped
  jaeger:
    image: jaegertracing/all-in-one:1.62.0
    # Jaeger has no sign-in.
    ports: ["127.0.0.1:16686:16686"]
    restart: unless-stopped
volumes:
  state:
