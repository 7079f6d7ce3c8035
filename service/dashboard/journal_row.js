// One entry of a journal, as a row that opens to show the rest.
import { foreign, h } from "./dom.js";
import { bytes, count, cut, dateAndClock, millis, preciseClock, span, words } from "./format.js";
import { failedWalk, isCall, isRequest, stoppedScan } from "./journal.js";
import { facts, folded, lines, LONGEST_VALUE, numberCell, ownerOnly, paramList } from "./parts.js";

/** @import { Entry } from "./types.js" */

export const JOURNAL_COLUMNS = [
  "#Entry",
  "Time",
  "What",
  "#Status",
  "#Took",
  "#Size",
  "#New records",
];

/** @param {Entry} entry */
function particulars(entry) {
  /** @type {[string, string][]} */
  const rows = [
    ["Path", entry.path.length > LONGEST_VALUE ? entry.path : ""],
    ["Range", entry.ranges.join(", ")],
    ["Upstream's id", entry.correlation_id],
    ["traceparent", entry.traceparent],
    ["Cursor fingerprint", entry.cursor_fingerprint],
    ...Object.entries(entry.headers).sort(),
    ["Excerpt", entry.excerpt],
  ];
  return [
    Object.keys(entry.params).length > 0 && facts([["Parameters", paramList(entry.params)]]),
    facts(rows.map(([name, value]) => [name, value && h("code", {}, folded(value))])),
    entry.excerpt_withheld && facts([["Excerpt", ownerOnly("this part of the response")]]),
  ];
}

/** @param {Entry} entry */
export function journalRow(entry) {
  const call = isCall(entry);
  const tags = [
    call && !isRequest(entry) && "version check",
    entry.retry > 0 && `retry ${entry.retry}`,
    millis(entry.wait) > 0 && `told to wait ${span(millis(entry.wait))}`,
    stoppedScan(entry) && words(entry.stop_reason),
    failedWalk(entry) && `walk failed: ${words(entry.stop_reason).toLowerCase()}`,
  ].map((tag) => tag && [" ", h("span.tag", {}, tag)]);
  return h(
    "tr",
    { key: entry.sequence, class: entry.failed && "failed" },
    numberCell("Entry", count(entry.sequence)),
    h("td.at", { title: dateAndClock(entry.time) }, preciseClock(entry.time)),
    h(
      "td.what",
      {},
      call
        ? h(
            "details",
            {},
            h(
              "summary",
              {},
              entry.source && [h("b.source", {}, foreign(entry.source)), " "],
              h("code", {}, foreign(`${entry.method} ${cut(entry.path, LONGEST_VALUE)}`)),
              tags,
            ),
            particulars(entry),
          )
        : [h("b", {}, words(entry.kind)), tags],
      entry.note && h("div.muted", {}, foreign(entry.note)),
      !call &&
        entry.ranges.length > 0 &&
        h("details.ranges", {}, h("summary", {}, "Ranges"), lines(entry.ranges)),
    ),
    numberCell("Status", call && h("span.status", {}, String(entry.status || "none"))),
    numberCell("Took", call && span(millis(entry.duration))),
    numberCell("Size", call && bytes(Number(entry.bytes))),
    numberCell(
      "New records",
      entry.records_received > 0 &&
        `${count(entry.records_new)} of ${count(entry.records_received)}`,
    ),
  );
}
