# Check this file with `pagewarden check --config FILE`. A running service reloads it when it changes, but a change
# to listen, http_listen, tls, redis or data_dir needs a restart.

# With no principals, every user of this machine can call the service, in every role.
listen: 127.0.0.1:7420       # gRPC
http_listen: 127.0.0.1:7421  # The dashboard, HTTP/JSON, MCP and metrics

# Listening beyond loopback needs principals. Under systemd, variables come from /etc/pagewarden/environment.
# principals:
#   triage-agent:
#     token: {env: TRIAGE_AGENT_TOKEN}
#     sources: [projects]

# The service runs a private Redis, and keeps its data here.
data_dir: /var/lib/pagewarden

# For several replicas, replace data_dir with a shared Redis and a key from `openssl rand -hex 32`.
# redis: {url: "redis://redis.example.com:6379"}
# keys:
#   - {id: k1, secret: {env: PAGEWARDEN_KEY}}

# Replace this source. `pagewarden presets` lists built-in ones, and `pagewarden probe URL` drafts one.
sources:
  projects:
    url: https://api.example.com/v1/projects
    # auth: {bearer: {env: EXAMPLE_TOKEN}}
    records: /data
    page_size: {to: limit, max: 100}
    pagination: {style: cursor, next: /next_cursor, to: cursor}
