// The spans of time over which scans are counted and listed.

const HOUR_MS = 3_600_000;

/** @type {Map<string, {label: string, ms: number}>} */
export const PERIODS = new Map([
  ["1h", { label: "Last hour", ms: HOUR_MS }],
  ["24h", { label: "Last 24 hours", ms: 24 * HOUR_MS }],
  ["7d", { label: "Last 7 days", ms: 7 * 24 * HOUR_MS }],
]);

/**
 * When a period that ends now began; empty if it is none of these.
 * @param {string} name
 */
export function startOf(name) {
  const period = PERIODS.get(name);
  return period ? new Date(Date.now() - period.ms).toISOString() : "";
}
