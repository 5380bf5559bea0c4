# This file has never been run: the machine that builds Causette has no Docker engine.
FROM rust:1.95-bookworm AS build
# DuckDB's makers publish its library on npm.
RUN apt-get update && apt-get install -y --no-install-recommends npm
COPY . /src
# The image may run on another machine than the one that builds it.
RUN CAUSETTE_ENGINE_CPU=portable /src/scripts/install /opt/causette

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates tini \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --create-home causette && install -d -o causette /state
COPY --from=build /opt/causette /usr/local
USER causette
ENV CAUSETTE_LISTEN=0.0.0.0:3000 CAUSETTE_STATE_DIR=/state
VOLUME /state
EXPOSE 3000
ENTRYPOINT ["tini", "--", "causette"]
