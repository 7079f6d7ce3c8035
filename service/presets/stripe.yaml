title: Stripe v1 lists
tested: fixture
notes: >-
  Add consistency: stable for a list that Stripe documents as sorted by a creation time that never
  changes. Some lists filter by default: subscriptions leave out the canceled ones without
  status=all. Deleting the record that a page ended on expires the cursor; that error's form is from
  users' reports. Not for /v2 lists.
example:
  url: https://api.stripe.com/v1/customers
  auth: {bearer: {env: STRIPE_KEY}}
source:
  records: /data
  page_size: {to: limit, max: 100}
  pagination: {style: keyset, key: /id, to: starting_after, has_more: /has_more}
  responses:
    - {status: 400, at: /error/code, equals: rate_limit, means: rate_limited}
    - {status: 400, at: /error/param, equals: starting_after, means: cursor_expired}
  retry: {backoff: 1s}
