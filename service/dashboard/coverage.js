// How the walks of a scan stand, the gaps that they leave, and trying those again.
import { get, messageOf, post } from "./api.js";
import { confirmThen } from "./confirm.js";
import { foreign, h } from "./dom.js";
import { bare, counted, sentence } from "./format.js";
import { Pager, ROWS } from "./pager.js";
import { button, card, folded, lines, ownerOnly, paramList, shares, table } from "./parts.js";
import { mayUse, peek } from "./peek.js";

/** @import { Card, Gap, Listing, Report, Shell } from "./types.js" */

const STANDINGS = /** @type {const} */ (["exhaustive", "unproven", "failed", "pending"]);

/** @param {Report} report */
const hasManyWalks = ({ query, splits }) =>
  query.across.length + query.with.length + Object.keys(query.each).length + splits.length > 0;

/** @param {Gap} gap */
function row(gap) {
  const reason = gap.reason === "STOP_REASON_END_OF_COLLECTION" ? "UNPROVEN" : bare(gap.reason);
  return h(
    "tr",
    {},
    h(
      "td.walk",
      {},
      h("b", {}, foreign(gap.source)),
      paramList(gap.params),
      gap.range && lines([gap.range]),
      gap.record_id && h("div.muted", {}, "for the record ", folded(gap.record_id)),
    ),
    h(
      "td.reason",
      {},
      h("code", {}, reason),
      gap.upstream_status > 0 && [" ", h("span.tag", {}, `HTTP ${gap.upstream_status}`)],
      h("div", {}, foreign(gap.detail)),
    ),
    h("td.advice", {}, foreign(sentence(gap.advice))),
  );
}

/**
 * A scan that runs on demand moves only while somebody waits for its records, so this waits.
 * @param {Report} report
 */
async function runUntilStopped({ scan_id: id, unread_ref: unread }) {
  /** @type {Listing} */
  const { scans } = await get(["scans"], new AbortController().signal, { search: id });
  if (scans.some((scan) => scan.scan_id === id && scan.background)) return;
  for (let ref = unread; ref;) {
    const reply = await peek(ref, { min_records: 1000, max_wait: "10s" });
    ref = reply.status.stop ? "" : reply.next_ref;
  }
}

/** @returns {Card} */
export function coverageCard() {
  /** @type {Pager<Gap>} */
  const pager = new Pager("gaps");
  let failure = "";

  /**
   * @param {Report} report
   * @param {Shell} shell
   */
  const askToRetry = (report, shell) =>
    confirmThen({
      title: "Try the failed walks again?",
      body: h(
        "p",
        {},
        `The scan resumes within its budget, and repeats ${counted(report.status.coverage.failed, "failed walk")} and no other. `,
        "Unless it runs in the background, keep this tab open until it stops.",
      ),
      yes: "Try again",
      no: "Not now",
      async act() {
        await post(["scans", report.scan_id, "resume"]);
        failure = "";
        runUntilStopped(report)
          .catch((error) => (failure = messageOf(error)))
          .finally(shell.redraw);
        return "";
      },
      reload: shell.reload,
    });

  /**
   * @param {Report} report
   * @param {Shell} shell
   */
  function retry(report, shell) {
    const { stop } = report.status;
    if (stop?.reason !== "STOP_REASON_INCOMPLETE_COVERAGE" || !stop.resumable) return undefined;
    return mayUse(shell.caller, report)
      ? button("Try failed walks again…", true, () => askToRetry(report, shell))
      : h("span.muted", {}, "The scan's owner can try the failed walks again.");
  }

  return {
    async load(report, _caller, signal) {
      if (!hasManyWalks(report)) return;
      /** @param {import("./pager.js").Place} place */
      const read = async ({ token }) => {
        const query = { page_size: ROWS, page_token: token };
        const reply = await get(["scans", report.scan_id, "gaps"], signal, query);
        return { rows: reply.gaps, next: reply.next_page_token };
      };
      await pager.load([report.status.coverage, report.status.progress.requests], read, signal);
    },

    render(report, shell) {
      if (!hasManyWalks(report)) return undefined;
      const { coverage, stop } = report.status;
      const undecided = coverage.records_undecided;
      return card(
        "Coverage",
        shares(
          counted(coverage.walks, "walk"),
          STANDINGS.map((standing) => [standing, coverage[standing]]),
        ),
        undecided > 0 && h("p.undecided", {}, `${counted(undecided, "record")} undecided.`),
        failure &&
          !stop &&
          h(
            "p.failure",
            { role: "alert" },
            "This tab no longer moves the scan on. ",
            foreign(failure),
          ),
        pager.controls(coverage.failed + coverage.unproven, shell.reload, retry(report, shell)),
        pager.rows.length > 0 && [
          table("gaps", ["Gap", "Reason", "Advice"], pager.rows.map(row)),
          !report.first_ref && ownerOnly("which lists and records these are"),
        ],
      );
    },
  };
}
