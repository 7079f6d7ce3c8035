title: Django REST framework
tested: server
notes: >-
  Follows next, so it fits the page, offset and cursor classes alike. Each view names its own size
  parameter, if it has one; add page_size to use it. With the cursor class on an ordering that is
  unique and never changes, declare it stable; that class has no count, so the report warns of it.
example:
  url: https://app.example.com/api/items/
  auth: {header: {name: Authorization, prefix: "Token ", value: {env: APP_TOKEN}}}
source:
  records: /results
  pagination: {style: url, next: /next, total: /count}
