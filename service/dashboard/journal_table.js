// The journal as a table, newest first, a page at a time.
import { failureOf } from "./api.js";
import { foreign, h } from "./dom.js";
import { count, counted, millis } from "./format.js";
import { isCall, stoppedScan } from "./journal.js";
import { JOURNAL_COLUMNS, journalRow } from "./journal_row.js";
import { button, card, options, ownerOnly, table } from "./parts.js";

/** @import { Card, Entry, Shell } from "./types.js" */

const ROWS = 25;

/** @type {Record<string, {label: string, keeps?: (entry: Entry) => boolean}>} */
const VIEWS = {
  every: { label: "Every entry" },
  notable: {
    label: "No routine requests",
    keeps: (entry) =>
      !isCall(entry) ||
      entry.failed ||
      stoppedScan(entry) ||
      entry.retry > 0 ||
      millis(entry.wait) > 0,
  },
  failed: { label: "Only failures", keeps: (entry) => entry.failed },
};

/**
 * @param {import("./journal.js").Journal} journal
 * @returns {Card}
 */
export function journalCard(journal) {
  let view = VIEWS.every;
  // The top row's place among the view's entries, from the oldest. So it holds still as more come.
  let top = Infinity;
  /** @type {{rows: Entry[], top: number, total: number}} */
  let shown = { rows: [], top: 0, total: 0 };
  let failure = "";

  /** @param {AbortSignal} signal */
  async function readPage(signal) {
    const kept = view.keeps && journal.entries.filter(view.keeps);
    const total = kept?.length ?? journal.total;
    const end = Math.min(top, total);
    const start = Math.max(end - ROWS, 0);
    const rows = kept?.slice(start, end) ?? (await journal.slice(start + 1, end - start, signal));
    shown = { rows: rows.reverse(), top: end, total };
  }

  /** @param {Shell} shell */
  function controls({ reload }) {
    /** @param {number} place */
    const turnTo = (place) => {
      top = place < shown.total ? Math.max(place, 1) : Infinity;
      reload();
    };
    /** @param {Event & {target: HTMLSelectElement}} event */
    const choose = ({ target }) => {
      view = VIEWS[target.value];
      turnTo(Infinity);
    };
    /** @param {Event & {target: HTMLInputElement}} event */
    const goTo = ({ target }) => turnTo(Math.trunc(target.valueAsNumber));
    const [hasNewer, hasOlder] = [shown.top < shown.total, shown.top > ROWS];
    const range = `${count(shown.top)} to ${count(shown.top - shown.rows.length + 1)}`;
    return h(
      "div.footer",
      {},
      h(
        "div.buttons",
        {},
        h(
          "select",
          { "aria-label": "Entries to show", onchange: choose },
          options(
            Object.entries(VIEWS).map(([name, { label }]) => [name, label]),
            "every",
          ),
        ),
        !view.keeps &&
          shown.total > ROWS &&
          h("input.entry", {
            type: "number",
            min: 1,
            placeholder: "Go to entry",
            "aria-label": "Go to entry",
            onchange: goTo,
          }),
      ),
      (hasNewer || hasOlder) &&
        h(
          "nav.buttons",
          { "aria-label": "Journal paging" },
          h("span.muted", {}, `${range} of ${counted(shown.total, "entry", "entries")}`),
          button("Newest", hasNewer, () => turnTo(Infinity)),
          button("Newer", hasNewer, () => turnTo(shown.top + ROWS)),
          button("Older", hasOlder, () => turnTo(shown.top - ROWS)),
          button("Oldest", hasOlder, () => turnTo(ROWS)),
        ),
    );
  }

  return {
    async load(_report, _caller, signal) {
      await journal.catchUp(signal);
      failure = await failureOf(() => readPage(signal), signal);
    },

    render(report, shell) {
      const { rows } = shown;
      const isWhole =
        view === VIEWS.failed ? journal.hasEveryFailure : !view.keeps && !journal.failure;
      const gap = failure ? `These entries were not read. ${failure}` : !isWhole && journal.gap;
      // New entries must not push away a row that is being read.
      const hold = () => (top = shown.top);
      return card(
        "Journal",
        controls(shell),
        gap && h("p.notice", {}, foreign(gap)),
        rows.length > 0
          ? h(
              "div",
              { onpointerdown: hold, onkeyup: hold },
              table("journal", JOURNAL_COLUMNS, rows.map(journalRow)),
            )
          : !gap && h("p.empty", {}, journal.total > 0 ? "No such entries." : "No entries yet."),
        !report.first_ref &&
          rows.some((entry) => entry.source) &&
          ownerOnly("each request's parameters"),
      );
    },
  };
}
