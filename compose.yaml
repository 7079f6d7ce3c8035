# One replica and its Redis. docs/install.md says how to make the two secrets.
name: pagewarden

services:
  pagewarden:
    build: .
    environment:
      PAGEWARDEN_KEY: ${PAGEWARDEN_KEY:?set it to 64 hex digits}
      PAGEWARDEN_TOKEN: ${PAGEWARDEN_TOKEN:?set it to at least 16 characters}
    volumes:
      # The folder, since a mount of the file would not show an editor's replacement of it.
      - ./packaging/compose:/etc/pagewarden:ro
    ports:
      - 127.0.0.1:7420:7420
      - 127.0.0.1:7421:7421
    networks: [default, store]
    depends_on:
      redis: {condition: service_healthy}
    healthcheck:
      # The image has no HTTP client.
      test:
        - CMD
        - bash
        - -c
        - >-
          exec 3<>/dev/tcp/127.0.0.1/7421 &&
          printf 'GET /readyz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' >&3 &&
          head -n 1 <&3 | grep -q ' 200 '
      interval: 5s
      timeout: 3s
      start_period: 10s
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  redis:
    image: redis:7.2-bookworm
    command: [redis-server, --maxmemory-policy, noeviction, --appendonly, "yes", --appendfsync, always, --save, ""]
    volumes:
      - redis:/data
    # It has no password, so it publishes no port and only the service shares its network.
    networks: [store]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -qx PONG]
      interval: 5s
      timeout: 3s
      start_period: 60s
    restart: unless-stopped

networks:
  store: {internal: true}

volumes:
  redis:
