title: GitHub REST lists that answer with an array
tested: fixture
notes: >-
  Use github-counted for a list inside an object with a total_count, and github-search for /search.
  Some endpoints, such as events and the commits or files of a pull request, serve only so many
  records and then end as usual: give those their pagination.result_window. Commits need id: /sha, and
  branches id: /name. The wording of the 422 at a paging limit is from third parties, and the
  truncated flag is not confirmed.
example:
  url: https://api.github.com/repos/acme/api/issues
  auth: {bearer: {env: GITHUB_TOKEN}}
source:
  headers: {Accept: application/vnd.github+json, X-GitHub-Api-Version: "2022-11-28"}
  records: ""
  page_size: {to: per_page, max: 100}
  pagination: {style: link}
  responses:
    - {status: 403, at: /message, matches: "(?i)rate limit", means: rate_limited}
    - {status: 422, at: /message, matches: "(?i)pagination", means: incomplete}
    - {at: /incomplete_results, equals: true, means: incomplete}
    - {at: /truncated, equals: true, means: incomplete}
