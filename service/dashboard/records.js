// The records that a scan has kept: a page of them, and all of them as a file.
import { messageOf } from "./api.js";
import { saveCsv } from "./csv.js";
import { foreign, h } from "./dom.js";
import { fieldsOf, namesIn, textOf } from "./fields.js";
import { bytes, count, counted, cut } from "./format.js";
import { Pager, ROWS } from "./pager.js";
import { button, card, folded, ownerOnly, table } from "./parts.js";
import { mayUse, peek } from "./peek.js";
import { caveat } from "./verdict.js";

/** @import { Fields } from "./fields.js" */
/** @import { Card, Report, Shell } from "./types.js" */

const MAX_COLUMNS = 40;
const LONGEST_CELL = 80;
// The file is put together in the tab's memory.
const MAX_FILE_BYTES = 100_000_000;
const FILE_REPLY = { max_records: 5000, max_bytes: 3_000_000 };

/** @param {Report} report */
const keptBy = ({ query, status }) => (query.aggregates_only ? 0 : status.progress.records_matched);

/**
 * Never asks past the records that are kept, which would move an open scan.
 * @param {Report} report
 * @param {import("./pager.js").Place} place
 * @param {AbortSignal} signal
 */
async function readPage(report, { token, before }, signal) {
  if (keptBy(report) === 0) return { rows: [], next: "" };
  const reply = await peek(token || report.first_ref, { max_records: ROWS }, signal);
  const { records, next_ref: next, status } = reply;
  const hasMore = status.stop || before + records.length < status.progress.records_matched;
  return { rows: records.map(fieldsOf), next: hasMore ? next : "" };
}

/**
 * Saves every record of a stopped scan, or none.
 * @param {Report} report
 * @param {(rows: number) => void} onProgress
 */
async function saveRecords(report, onProgress) {
  /** @type {Fields[]} */
  const rows = [];
  let { first_ref: ref, status } = report;
  let size = 0;
  while (ref) {
    const reply = await peek(ref, FILE_REPLY);
    ({ next_ref: ref, status } = reply);
    if (!status.stop) throw new Error("The scan was resumed meanwhile.");
    for (const record of reply.records) {
      rows.push(fieldsOf(record));
      size += record.json.length;
    }
    if (size > MAX_FILE_BYTES) {
      throw new Error(`The records pass ${bytes(MAX_FILE_BYTES)}. Use the command line.`);
    }
    onProgress(rows.length);
  }
  saveCsv({ ...report, status }, "records", rows);
}

/** @param {Fields[]} rows */
function recordTable(rows) {
  const names = namesIn(rows);
  const shown = names.slice(0, MAX_COLUMNS);
  /** @param {Fields} row */
  const cells = (row) =>
    shown.map((name) => h("td", {}, folded(textOf(row.get(name) ?? ""), LONGEST_CELL)));
  return [
    h(
      "div.wide",
      { tabindex: 0, role: "group", "aria-label": "Table of records" },
      table(
        "records",
        shown.map((name) => foreign(cut(name, LONGEST_CELL))),
        rows.map((row) => h("tr", {}, cells(row))),
      ),
    ),
    names.length > MAX_COLUMNS &&
      h("p.muted", {}, `${counted(names.length - MAX_COLUMNS, "more field")} not shown.`),
  ];
}

/** @returns {Card} */
export function recordsCard() {
  /** @type {Pager<Fields>} */
  const pager = new Pager("records");
  /** @type {number | undefined} How many records a download under way has read. */
  let saving;
  let failure = "";

  /**
   * @param {Report} report
   * @param {Shell} shell
   */
  async function download(report, { redraw }) {
    /** @param {number | undefined} rows */
    const show = (rows) => {
      saving = rows;
      redraw();
    };
    failure = "";
    show(0);
    await saveRecords(report, show).catch((error) => (failure = messageOf(error)));
    show(undefined);
  }

  /**
   * @param {Report} report
   * @param {Shell} shell
   */
  function downloadButton(report, shell) {
    const stopped = !!report.status.stop;
    return h(
      "div.buttons",
      {},
      !stopped && h("span.muted", {}, "Once the scan has stopped:"),
      saving !== undefined && h("span.muted", { role: "status" }, `Read ${count(saving)}…`),
      button("Download CSV", stopped && saving === undefined, () => download(report, shell)),
    );
  }

  /**
   * @param {Report} report
   * @param {Shell} shell
   */
  function contents(report, shell) {
    const { query, status } = report;
    const kept = keptBy(report);
    if (query.aggregates_only)
      return h("p.muted", {}, "The scan was asked to keep only aggregates.");
    if (!mayUse(shell.caller, report)) return ownerOnly("its records");
    const summary = `${counted(kept, "record")} kept${status.stop ? "" : " so far"}.`;
    return [
      h(status.exhaustive ? "p.muted" : "p.notice", {}, `${summary} ${caveat(status)}`.trim()),
      pager.controls(kept, shell.reload, kept > 0 && downloadButton(report, shell)),
      failure && h("p.failure", { role: "alert" }, "No file was saved. ", foreign(failure)),
      pager.rows.length > 0 && recordTable(pager.rows),
    ];
  }

  return {
    async load(report, caller, signal) {
      if (!mayUse(caller, report)) return;
      const version = [keptBy(report), report.status.stop];
      await pager.load(version, (place) => readPage(report, place, signal), signal);
    },
    render: (report, shell) => card("Records", contents(report, shell)),
  };
}
