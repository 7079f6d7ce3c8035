// The four things that a scan can be. Each has its own word, shape and colour.
import { h } from "./dom.js";
import { words } from "./format.js";

export const VERDICTS = {
  complete: {
    meaning: "every record was inspected",
    filter: "EXHAUSTIVE",
    shape: "M8 .5a7.5 7.5 0 1 0 0 15a7.5 7.5 0 0 0 0-15z",
    mark: "M4.7 8.3l2.3 2.3l4.3-4.8",
  },
  unproven: {
    meaning: "ended, but may have missed records",
    filter: "UNPROVEN",
    shape: "M8-.5L16.5 8L8 16.5L-.5 8z",
    mark: "M6.2 6.3c.2-2.2 3.6-2.1 3.6 0c0 1.3-1.8 1.3-1.8 2.7M8 11.6v.1",
  },
  partial: {
    meaning: "stopped early",
    filter: "PARTIAL",
    shape: "M8 .3L16.3 15H-.3z",
    mark: "M8 6v3.8M8 12.5v.1",
  },
  open: {
    meaning: "not finished",
    filter: "OPEN",
    shape: "M2.5 1L15 8L2.5 15z",
    mark: "",
  },
};

/** @typedef {keyof typeof VERDICTS} Verdict */

export const VERDICT_NAMES = /** @type {Verdict[]} */ (Object.keys(VERDICTS));

/**
 * @param {import("./types.js").Status} status
 * @returns {Verdict}
 */
export function verdictOf({ completion, exhaustive }) {
  if (completion === "COMPLETION_COMPLETE") return exhaustive === true ? "complete" : "unproven";
  return completion === "COMPLETION_OPEN" ? "open" : "partial";
}

/** @param {Verdict} verdict */
export const icon = (verdict) =>
  h(
    "svg.icon",
    { class: verdict, viewBox: "-1 -1 18 18", "aria-hidden": "true" },
    h("path.shape", { d: VERDICTS[verdict].shape }),
    h("path.mark", { d: VERDICTS[verdict].mark }),
  );

/** @param {Verdict} verdict */
export const badge = (verdict) =>
  h(
    "span.badge",
    { class: verdict, title: words(VERDICTS[verdict].meaning) },
    icon(verdict),
    words(verdict),
  );

export const verdictLegend = () =>
  h(
    "ul.legend",
    { "aria-label": "Verdicts" },
    VERDICT_NAMES.map((name) =>
      h("li", {}, icon(name), h("span", {}, h("b", {}, words(name)), ` ${VERDICTS[name].meaning}`)),
    ),
  );

/**
 * What to bear in mind beside a scan's results; empty if it is exhaustive.
 * @param {import("./types.js").Status} status
 */
export const caveat = (status) =>
  ({
    complete: "",
    unproven: "The scan is unproven, so records may be missing.",
    partial: "The scan is partial, so records may be missing.",
    open: "The scan is not finished, so more may come.",
  })[verdictOf(status)];
