title: OData 4 entity sets in JSON
tested: fixture
notes: >-
  Set id to the entity's key. The server picks the page size. Do not send $top, which in OData limits
  the whole result. If the service refuses $count, set query: {$count: null} and
  pagination: {total: null}. The contract is from Microsoft's documentation, not from the standard.
example:
  url: https://erp.example.com/odata/Customers
  auth: {bearer: {env: ODATA_TOKEN}}
  id: /CustomerID
source:
  query: {$count: "true"}
  headers: {OData-MaxVersion: "4.0"}
  records: /value
  pagination:
    style: url
    next: /@odata.nextLink
    total: /@odata.count
    empty_pages: continue
