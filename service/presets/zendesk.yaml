title: Zendesk lists with cursor pagination
tested: fixture
notes: >-
  Set records to the resource's key. An endpoint with only offset paging, such as search, sends no
  meta.has_more and stops the scan. The ticket list leaves out archived tickets. Not for incremental
  exports.
example:
  url: https://acme.zendesk.com/api/v2/users
  auth: {bearer: {env: ZENDESK_TOKEN}}
  records: /users
source:
  page_size: {to: "page[size]", max: 100}
  pagination:
    style: cursor
    next: /meta/after_cursor
    to: "page[after]"
    has_more: /meta/has_more
    empty_pages: continue
  responses:
    - {status: 503, at: "header:Retry-After", exists: true, means: rate_limited}
