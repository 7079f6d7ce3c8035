title: Docker registry catalog
tested: server
notes: >-
  Records are bare names, in lexical order. For a repository's tags, use /v2/NAME/tags/list and set
  records to /tags. A registry that hands out tokens by challenge needs such a token as the credential.
example:
  url: https://registry.example.com/v2/_catalog
  auth: {basic: {username: reader, password: {env: REGISTRY_PASSWORD}}}
source:
  records: /repositories
  id: ""
  # A registry refuses a page past its own limit, which is 1,000 by default.
  page_size: {to: n, default: 100, max: 1000}
  pagination: {style: link}
  consistency: stable
