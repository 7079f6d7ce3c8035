// The place in the dashboard, kept in the URL's hash: #/scans?state=open, #/scan?id=ID.

/**
 * @param {"scans" | "scan" | "sources" | "worklists" | "worklist"} name
 * @param {Record<string, string>} [params] Empty values are left out.
 */
export function href(name, params = {}) {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value)));
  return `#/${name}${query && `?${query}`}`;
}

export function currentRoute() {
  const [name, ...query] = location.hash.slice(2).split("?");
  return { name: name || "scans", params: new URLSearchParams(query.join("?")) };
}
