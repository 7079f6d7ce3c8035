title: GitLab REST lists, by keyset
tested: fixture
notes: >-
  For endpoints with keyset paging, which has no largest offset. Groups need query: {order_by: name}.
  It is not declared stable: GitLab's keyset links carry a page number too, and an endpoint without
  keyset paging falls back to numbered pages.
example:
  url: https://gitlab.example.com/api/v4/projects
  auth: {bearer: {env: GITLAB_TOKEN}}
source:
  query: {pagination: keyset, order_by: id, sort: asc}
  records: ""
  page_size: {to: per_page, max: 100}
  pagination: {style: link, empty_pages: continue}
