title: HubSpot v3 lists
tested: fixture
notes: >-
  Name the properties you want in query.properties. Archived records are a separate list, read with
  archived=true. The cap of 100 is not confirmed for every endpoint; a lower one does no harm.
example:
  url: https://api.hubapi.com/crm/v3/objects/contacts
  auth: {bearer: {env: HUBSPOT_TOKEN}}
source:
  records: /results
  page_size: {to: limit, max: 100}
  pagination: {style: cursor, next: /paging/next/after, to: after, empty_pages: continue}
  retry: {rate_limited: 4, backoff: 2s}
