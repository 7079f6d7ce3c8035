# The configuration for compose.yaml. The service reloads it when it changes.
listen: 0.0.0.0:7420
http_listen: 0.0.0.0:7421
redis: {url: "redis://redis:6379"}
keys:
  - {id: k1, secret: {env: PAGEWARDEN_KEY}}

principals:
  operator:
    token: {env: PAGEWARDEN_TOKEN}
    roles: [agent, observer, approver, admin]
    sources: [projects]

# Replace this source, and pass the variable of its credential in compose.yaml.
sources:
  projects:
    url: https://api.example.com/v1/projects
    # auth: {bearer: {env: EXAMPLE_TOKEN}}
    records: /data
    page_size: {to: limit, max: 100}
    pagination: {style: cursor, next: /next_cursor, to: cursor}
