title: Notion lists read with GET (users, block children, comments)
tested: fixture
notes: >-
  Use notion-query for a data source. The children of a child block are not read. The error for a
  cursor that is no longer valid is from users' reports; one in another form stops the scan as rejected.
example:
  url: https://api.notion.com/v1/users
  auth: {bearer: {env: NOTION_TOKEN}}
source:
  headers: {Notion-Version: "2025-09-03"}
  records: /results
  page_size: {to: page_size, max: 100}
  pagination:
    style: cursor
    next: /next_cursor
    to: start_cursor
    has_more: /has_more
    empty_pages: continue
  responses:
    - {status: 529, means: rate_limited}
    - {status: 400, at: /message, matches: start_cursor, means: cursor_expired}
    - {at: /request_status/type, equals: incomplete, means: incomplete}
