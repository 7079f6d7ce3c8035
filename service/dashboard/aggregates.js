// The results of a scan's aggregates, a row for each group.
import { saveCsv } from "./csv.js";
import { foreign, h } from "./dom.js";
import { textOf } from "./fields.js";
import { sentence, words } from "./format.js";
import { Pager, ROWS } from "./pager.js";
import { button, card, folded, ownerOnly, table } from "./parts.js";
import { caveat } from "./verdict.js";

/** @import { Aggregate, AggregateResult, Card, Report } from "./types.js" */
/** @typedef {{result: AggregateResult, group: string, value: string}} Row */

const { compare } = new Intl.Collator("en", { numeric: true });

/** @param {Aggregate} aggregate */
const nameOf = ({ function: kind, field, group_by: by }) =>
  `${words(kind)}${field && ` of ${field}`}${by && ` by ${by}`}`;

/**
 * @param {Report} report
 * @returns {Row[]}
 */
const rowsOf = ({ aggregates }) =>
  aggregates.flatMap((result) => {
    const groups = Object.keys(result.groups).sort(compare);
    if (groups.length === 0) return [{ result, group: "", value: result.value || "null" }];
    return groups.map((group) => ({ result, group, value: result.groups[group] }));
  });

/** @param {Report} report */
function save(report) {
  /** @param {Row} row */
  const fields = ({ result, group, value }) =>
    new Map([
      ["aggregate", JSON.stringify(nameOf(result.aggregate))],
      ["group", JSON.stringify(group)],
      ["value", value],
      ["incomplete", String(result.incomplete || !report.status.exhaustive)],
    ]);
  const incomplete = report.aggregates.some((result) => result.incomplete);
  saveCsv(report, incomplete ? "incomplete-aggregates" : "aggregates", rowsOf(report).map(fields));
}

/** @param {Row} row */
const tableRow = ({ result, group, value }) =>
  h(
    "tr",
    {},
    h(
      "td",
      {},
      foreign(nameOf(result.aggregate)),
      result.incomplete && [" ", h("span.tag.need", {}, "incomplete")],
    ),
    h("td", {}, group && folded(group)),
    h("td.number", {}, folded(textOf(value))),
  );

/** @param {AggregateResult} result */
const warning = ({ aggregate, incomplete, incomplete_reason: reason }) =>
  incomplete &&
  h("p.notice", {}, foreign(`${nameOf(aggregate)} is incomplete. ${sentence(reason)}`));

/** @returns {Card} */
export function aggregatesCard() {
  /** @type {Pager<Row>} */
  const pager = new Pager("aggregates");
  let total = 0;

  return {
    load(report, _caller, signal) {
      const rows = rowsOf(report);
      total = rows.length;
      /** @param {import("./pager.js").Place} place */
      const read = async ({ before }) => ({
        rows: rows.slice(before, before + ROWS),
        next: before + ROWS < total ? "more" : "",
      });
      return pager.load(report.aggregates, read, signal);
    },

    render(report, shell) {
      if (report.query.aggregates.length === 0) return undefined;
      if (report.aggregates.length === 0) return card("Aggregates", ownerOnly("its aggregates"));
      return card(
        "Aggregates",
        !report.status.exhaustive && h("p.notice", {}, caveat(report.status)),
        report.aggregates.map(warning),
        pager.controls(
          total,
          shell.reload,
          button("Download CSV", true, () => save(report)),
        ),
        table("aggregates", ["Aggregate", "Group", "#Value"], pager.rows.map(tableRow)),
      );
    },
  };
}
