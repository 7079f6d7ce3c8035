title: Notion data source queries
tested: fixture
notes: >-
  Put a filter and sorts in body. A query yields at most 10,000 results; split a larger one by
  created_time. Not for /v1/search, whose index need not hold every page. The error for a cursor that
  is no longer valid is from users' reports; one in another form stops the scan as rejected.
example:
  url: https://api.notion.com/v1/data_sources/0123456789abcdef0123456789abcdef/query
  auth: {bearer: {env: NOTION_TOKEN}}
source:
  method: POST
  headers: {Notion-Version: "2025-09-03"}
  records: /results
  page_size: {to: /page_size, max: 100}
  pagination:
    style: cursor
    next: /next_cursor
    to: /start_cursor
    has_more: /has_more
    empty_pages: continue
    result_window: 10000
  responses:
    - {status: 529, means: rate_limited}
    - {status: 400, at: /message, matches: start_cursor, means: cursor_expired}
    - {at: /request_status/type, equals: incomplete, means: incomplete}
