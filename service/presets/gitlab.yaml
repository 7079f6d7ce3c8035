title: GitLab REST lists, by page number
tested: fixture
notes: >-
  Above 10,000 records GitLab sends no total, so the count is not checked. Past the instance's
  largest offset, 50,000 by default, the scan stops as incomplete: use gitlab-keyset where the
  endpoint has it. Branches and tags need id: /name.
example:
  url: https://gitlab.com/api/v4/projects/42/issues
  auth: {bearer: {env: GITLAB_TOKEN}}
source:
  records: ""
  page_size: {to: per_page, max: 100}
  pagination: {style: link, total: "header:X-Total", empty_pages: continue}
  responses:
    - {status: 405, at: /error, matches: maximum allowed offset, means: incomplete}
