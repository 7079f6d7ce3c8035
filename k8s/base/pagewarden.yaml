listen: 0.0.0.0:7420
http_listen: 0.0.0.0:7421
# A client looks for new replicas only when it reconnects.
max_connection_age: 5m
tls:
  cert_file: /run/pagewarden/tls/tls.crt
  key_file: /run/pagewarden/tls/tls.key
metrics_token: {file: /run/pagewarden/secrets/metrics-token}

redis:
  url: {env: REDIS_URL}
  password: {file: /run/pagewarden/redis/password}
keys:
  - {id: k1, secret: {file: /run/pagewarden/secrets/key-1}}

principals:
  agent:
    token: {file: /run/pagewarden/secrets/agent-token}
    sources: [items]
  operator:
    token: {file: /run/pagewarden/secrets/operator-token}
    roles: [observer, approver, admin]

# Replace this example with your own.
sources:
  items:
    url: https://api.example.com/items
    auth: {bearer: {file: /run/pagewarden/secrets/upstream-token}}
    records: /data
    page_size: {to: limit, max: 100}
    pagination: {style: cursor, next: /next, to: cursor}
