# `./dev bare-root image` runs these instructions without Docker, and refuses any that it does not know.
FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN ./dev package

FROM debian:12-slim
COPY --from=build /src/build/pagewarden_*.deb /tmp/
# The user is made first, or the package would pick its number.
RUN groupadd --gid 10001 pagewarden \
 && useradd --uid 10001 --gid 10001 --home-dir /var/lib/pagewarden --shell /usr/sbin/nologin pagewarden \
 && install -d -o 10001 -g 10001 -m 700 /var/lib/pagewarden \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /tmp/pagewarden_*.deb \
 && rm -rf /tmp/pagewarden_*.deb /var/lib/apt/lists/*
USER 10001:10001
EXPOSE 7420 7421
ENTRYPOINT ["/usr/bin/pagewarden"]
CMD ["serve", "--config", "/etc/pagewarden/pagewarden.yaml"]
