title: HubSpot CRM search
tested: fixture
notes: >-
  Put filterGroups, sorts and properties in body. A query yields at most 10,000 results, from an
  index that lags behind writes. The cursor is a position, so never declare this source stable.
example:
  url: https://api.hubapi.com/crm/v3/objects/contacts/search
  auth: {bearer: {env: HUBSPOT_TOKEN}}
  body:
    filterGroups: [{filters: [{propertyName: lifecyclestage, operator: EQ, value: lead}]}]
source:
  method: POST
  records: /results
  page_size: {to: /limit, max: 200}
  pagination:
    style: cursor
    next: /paging/next/after
    to: /after
    total: /total
    result_window: 10000
  rate: {requests: 5, per: 1s}
  retry: {backoff: 1s}
