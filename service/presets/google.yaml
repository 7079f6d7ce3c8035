title: Google APIs with pageToken (AIP-158, Drive)
tested: fixture
notes: >-
  Set records. Google omits an empty list, so for a list of bare strings check the pointer on one that
  is not empty: a misspelled one would read as an empty collection. Cloud resources need id: /name;
  Drive's names are not unique. Gmail, Calendar, Compute and Storage need page_size: {to: maxResults}.
  A fields mask must keep nextPageToken, and incompleteSearch or unreachable. The error for an expired
  token is not confirmed; one in another form stops the scan as rejected.
example:
  url: https://pubsub.googleapis.com/v1/projects/acme/topics
  auth: {bearer: {env: GOOGLE_TOKEN}}
  records: /topics
  id: /name
source:
  records_optional: true
  page_size: {to: pageSize, default: 100, max: 1000}
  pagination: {style: cursor, next: /nextPageToken, to: pageToken, empty_pages: continue}
  responses:
    - {status: 403, at: /error/errors/0/reason, matches: "(?i)rateLimitExceeded", means: rate_limited}
    - {status: 400, at: /error/errors/0/location, equals: pageToken, means: cursor_expired}
    - {status: 400, at: /error/message, matches: "(?i)page[ _]?token", means: cursor_expired}
    - {at: /incompleteSearch, equals: true, means: incomplete}
    - {at: /unreachable/0, exists: true, means: incomplete}
    - {at: /unreachables/0, exists: true, means: incomplete}
  retry: {backoff: 1s}
