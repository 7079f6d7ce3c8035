// One scan: loads its report and the parts of its page, and offers to cancel it.
import { aggregatesCard } from "./aggregates.js";
import { get, getIfStored, post } from "./api.js";
import { budgetCard } from "./budget.js";
import { confirmThen } from "./confirm.js";
import { coverageCard } from "./coverage.js";
import { foreign, h } from "./dom.js";
import { counted, words } from "./format.js";
import { Journal } from "./journal.js";
import { journalCard } from "./journal_table.js";
import { card } from "./parts.js";
import { recordsCard } from "./records.js";
import { claimCard, detailsCard } from "./scan_facts.js";
import { timelineCard } from "./timeline.js";
import { verdictOf } from "./verdict.js";
import { worklistSummary } from "./worklist.js";

/** @import { Caller, Page, Report, Shell, Worklist } from "./types.js" */

const POLL_MS = { behind: 100, open: 1000, stopped: 3000 };

/**
 * @param {Caller} caller
 * @param {Report} report
 */
function mayCancel({ roles, principal }, report) {
  const { stop } = report.status;
  if (stop && !stop.resumable) return false;
  return roles.includes("admin") || (roles.includes("agent") && principal === report.principal);
}

/**
 * @param {Report} report
 * @param {Shell} shell
 */
const askToCancel = (report, shell) =>
  confirmThen({
    title: "Cancel this scan?",
    body: h(
      "p",
      {},
      "The scan of ",
      h("b", {}, foreign(report.query.source)),
      " by ",
      h("b", {}, foreign(report.principal)),
      " stops for good, and cannot be resumed. What it has collected stays readable.",
    ),
    yes: "Cancel the scan",
    no: "Leave it",
    destructive: true,
    async act() {
      const { already_stopped: late, status } = await post(["scans", report.scan_id, "cancel"]);
      if (!late) return "";
      const reason = words(status.stop.reason).toLowerCase();
      return `Too late: the scan had already stopped (${reason}). Nothing was changed.`;
    },
    reload: shell.reload,
  });

/**
 * @param {Report} report
 * @param {Worklist[]} worklists
 */
function worklistsCard(report, worklists) {
  const gone = report.worklist_ids.length - worklists.length;
  return card(
    "Worklists",
    worklists.map(worklistSummary),
    gone > 0 && h("p.muted", {}, `${counted(gone, "worklist")} no longer stored.`),
  );
}

/**
 * @param {string} id
 * @returns {Page}
 */
export function scanPage(id) {
  const journal = new Journal(id);
  const cards = {
    coverage: coverageCard(),
    aggregates: aggregatesCard(),
    records: recordsCard(),
    journal: journalCard(journal),
  };
  /** @type {{report: Report, worklists: Worklist[]} | undefined} */
  let loaded;

  return {
    title: () =>
      loaded ? `${words(verdictOf(loaded.report.status))}: ${loaded.report.query.source}` : "Scan",

    async load(signal, caller) {
      /** @type {Report} */
      const report = await get(["scans", id], signal);
      const [replies] = await Promise.all([
        Promise.all(report.worklist_ids.map((each) => getIfStored(["worklists", each], signal))),
        ...Object.values(cards).map((each) => each.load(report, caller, signal)),
      ]);
      loaded = { report, worklists: replies.flatMap((reply) => reply?.worklist ?? []) };
      if (journal.behind && !journal.failure) return POLL_MS.behind;
      return report.status.stop ? POLL_MS.stopped : POLL_MS.open;
    },

    render(shell) {
      if (!loaded) return undefined;
      const { report, worklists } = loaded;
      const onclick = () => askToCancel(report, shell);
      return [
        h(
          "div.heading",
          {},
          h(
            "div",
            {},
            h("h1", {}, "Scan of ", foreign(report.query.source)),
            report.purpose && h("p.muted.purpose", {}, foreign(report.purpose)),
          ),
          mayCancel(shell.caller, report) &&
            h("button", { type: "button", onclick }, "Cancel scan…"),
        ),
        claimCard(report),
        cards.coverage.render(report, shell),
        report.worklist_ids.length > 0 && worklistsCard(report, worklists),
        cards.aggregates.render(report, shell),
        cards.records.render(report, shell),
        h("div.columns", {}, budgetCard(report), detailsCard(report)),
        timelineCard(journal, report),
        cards.journal.render(report, shell),
      ];
    },
  };
}
