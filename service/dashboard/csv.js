// Saves rows as a CSV file that says how much of the collection they are.
import { namesIn, textOf } from "./fields.js";
import { count } from "./format.js";
import { verdictOf } from "./verdict.js";

// Each row has a cell for every column, so records that are keyed by data would have no end.
const MAX_COLUMNS = 2000;
const MAX_CELLS = 50_000_000;
// Before a sign that starts a formula, or its full-width form, wherever a cell could begin. Where
// the locale separates cells with semicolons, Excel ignores our quotes and splits inside them.
const FORMULA_START = /(?=[-=+@\uFF1D\uFF0B\uFF0D\uFF20])(?<=(?:^|[;\t\r\n])[\p{Z}\p{C}"]*)/gu;
// Without it, Excel reads the file in the system's code page.
const BYTE_ORDER_MARK = "\uFEFF";
const URL_LIFETIME_MS = 60_000;

/** @param {string} text */
const textCell = (text) => `"${text.replace(FORMULA_START, "'").replaceAll('"', '""')}"`;

/** @param {string | undefined} json */
function cell(json = "") {
  return /^["{[]/.test(json) ? textCell(textOf(json)) : json;
}

/** @param {string[]} cells Readers would skip a blank line. */
const line = (cells) => `${cells.join(",") || '""'}\r\n`;

/**
 * @param {import("./types.js").Report} report With the status that the rows were read under.
 * @param {string} what Such as "records".
 * @param {import("./fields.js").Fields[]} rows
 */
export function saveCsv({ query, scan_id: id, status }, what, rows) {
  const names = namesIn(rows);
  if (names.length > MAX_COLUMNS || names.length * rows.length > MAX_CELLS) {
    throw new Error(`The rows have too many different fields (${count(names.length)}).`);
  }
  const verdict = verdictOf(status);
  // The file's name is lost when it is renamed, or when its rows are pasted elsewhere.
  const [heading, mark] = verdict === "complete" ? [[], []] : [["_scan"], [textCell(verdict)]];
  const lines = rows.map((row) => line([...names.map((name) => cell(row.get(name))), ...mark]));
  const parts = [BYTE_ORDER_MARK, line([...names, ...heading].map(textCell)), ...lines];
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  link.download = `${query.source}-${what}-of-${verdict}-scan-${id}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), URL_LIFETIME_MS);
}
