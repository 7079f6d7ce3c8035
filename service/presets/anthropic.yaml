title: Anthropic lists paged by after_id
tested: fixture
notes: >-
  For lists with last_id, such as models and message batches. One that answers with next_page needs
  pagination: {next: /next_page, to: page}.
example:
  url: https://api.anthropic.com/v1/messages/batches
  auth: {header: {name: x-api-key, value: {env: ANTHROPIC_API_KEY}}}
source:
  headers: {anthropic-version: "2023-06-01"}
  records: /data
  page_size: {to: limit, default: 100, max: 1000}
  pagination: {style: cursor, next: /last_id, to: after_id, has_more: /has_more}
  responses:
    - {status: 529, means: rate_limited}
  retry: {backoff: 1s}
