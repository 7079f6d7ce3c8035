// The queue of worklists that await approval, and the list of them all.
import { get } from "./api.js";
import { foreign, h } from "./dom.js";
import { count, counted, sentence } from "./format.js";
import { Pager, ROWS } from "./pager.js";
import { numberCell, table, tabs, when } from "./parts.js";
import { href } from "./route.js";
import { needs } from "./worklist.js";

/** @import { Page, Worklist } from "./types.js" */

const POLL_MS = 3000;
const COLUMNS = ["Job", "Approval and claim", "#Items", "Principal", "#Sealed"];

/**
 * @param {AbortSignal} signal
 * @returns {Promise<number>}
 */
export const countAwaiting = async (signal) =>
  (await get(["worklists"], signal, { awaits_approval: true, page_size: 1 })).total_size;

/** @param {Worklist} worklist */
function approval({ awaits_approval: awaits, approval_reason: reason, approved_by: by }) {
  if (awaits) return foreign(sentence(reason));
  return by ? ["Approved by ", foreign(by)] : "No approval needed";
}

/** @param {Worklist} worklist */
const row = (worklist) =>
  h(
    "tr",
    { key: worklist.worklist_id },
    h(
      "td.subject",
      {},
      h("a", { href: href("worklist", { id: worklist.worklist_id }) }, foreign(worklist.job)),
      needs(worklist),
      h("div.muted", {}, foreign(worklist.source)),
    ),
    h(
      "td.outcome",
      {},
      approval(worklist),
      h("div.muted.clamped", { title: worklist.claim }, foreign(worklist.claim)),
    ),
    numberCell("Items", count(worklist.counts.total)),
    h("td.owner", {}, foreign(worklist.principal)),
    numberCell("Sealed", when(worklist.seal_time)),
  );

/**
 * @param {URLSearchParams} params
 * @returns {Page}
 */
export function worklistList(params) {
  const isQueue = params.get("show") !== "all";
  /** @type {Pager<Worklist>} */
  const pager = new Pager("worklists");
  /** @type {number | undefined} */
  let total;

  return {
    title: () => "Worklists",

    async load(signal) {
      /** @param {import("./pager.js").Place} place */
      const read = async ({ token }) => {
        const query = { awaits_approval: isQueue, page_size: ROWS, page_token: token };
        const reply = await get(["worklists"], signal, query);
        total = reply.total_size;
        return { rows: reply.worklists, next: reply.next_page_token };
      };
      // Nothing else tells when they change, so each poll reads them.
      await pager.load(performance.now(), read, signal);
      return POLL_MS;
    },

    render(shell) {
      const summary =
        total !== undefined && counted(total, "worklist") + (isQueue ? " to approve" : "");
      return [
        h("div.heading", {}, h("h1", {}, "Worklists"), h("span.muted.total", {}, summary)),
        tabs("Worklists to show", [
          { label: "Awaiting approval", href: href("worklists"), current: isQueue },
          { label: "Every worklist", href: href("worklists", { show: "all" }), current: !isQueue },
        ]),
        pager.controls(total ?? 0, shell.reload),
        pager.rows.length > 0 &&
          h("div.card.flush", {}, table("worklists", COLUMNS, pager.rows.map(row))),
        total === 0 &&
          h("p.card.empty", {}, isQueue ? "Nothing awaits approval." : "No worklists."),
      ];
    },
  };
}
