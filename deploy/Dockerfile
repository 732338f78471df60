# The `loopscope` command, which by default runs a collector that keeps its store in /data.
# From the repository's root: docker build -f deploy/Dockerfile -t loopscope .

FROM docker.io/library/rust:1.96-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release -p loopscope

FROM docker.io/library/debian:bookworm-slim
# curl is for the health check. The command has its own list of certificate authorities.
RUN apt-get update \
    && apt-get install -y --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 10001 -g 10001 /data
COPY --from=build /source/target/release/loopscope /usr/local/bin/loopscope

USER 10001:10001
WORKDIR /data
VOLUME /data
ENV LOOPSCOPE_STORE=/data/loopscope.db
ENV LOOPSCOPE_LOG_FORMAT=json
EXPOSE 8787
HEALTHCHECK CMD ["curl", "-fsS", "--noproxy", "*", "http://127.0.0.1:8787/healthz"]
ENTRYPOINT ["loopscope"]
CMD ["serve", "--listen", "0.0.0.0:8787"]
