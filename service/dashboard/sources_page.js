// How many scans each source has had in a span of time, and how they ended.
import { get } from "./api.js";
import { foreign, h } from "./dom.js";
import { count, dateAndClock } from "./format.js";
import { numberCell, table, tabs } from "./parts.js";
import { PERIODS, startOf } from "./periods.js";
import { href } from "./route.js";
import { icon, verdictLegend } from "./verdict.js";

/** @import { Caller, Counts, Page } from "./types.js" */

const POLL_MS = 10_000;
const MAX_NAMES = 1000;
const COLUMNS = ["Source", "#Scans", "#Partial", "#Unproven", "#Throttled", "#Open", "#Complete"];

/**
 * @param {Counts} counts With no source, those of all sources together.
 * @param {string} since
 */
function row(counts, since) {
  const { source } = counts;
  /**
   * @param {string} label
   * @param {number} figure
   * @param {{state?: import("./verdict.js").Verdict, throttled?: string}} filter
   */
  const cell = (label, figure, filter) =>
    numberCell(
      label,
      h(
        "a",
        { href: href("scans", { ...filter, source, since }), class: figure === 0 && "muted" },
        figure > 0 && filter.state && icon(filter.state),
        count(figure),
      ),
    );
  return h(
    "tr",
    { key: source, class: !source && "sum" },
    h(
      "td.subject",
      {},
      h("a", { href: href("scans", { source, since }) }, source ? foreign(source) : "Every source"),
    ),
    cell("Scans", counts.total, {}),
    cell("Partial", counts.partial, { state: "partial" }),
    cell("Unproven", counts.unproven, { state: "unproven" }),
    cell("Throttled", counts.throttled, { throttled: "true" }),
    cell("Open", counts.open, { state: "open" }),
    cell("Complete", counts.exhaustive, { state: "complete" }),
  );
}

/**
 * @param {string} since
 * @param {Caller} caller
 */
function scope(since, caller) {
  const whose = caller.roles.some((role) => role !== "agent") ? "that you may list" : "of your own";
  const started = since && `, started since ${dateAndClock(since)}`;
  return `Counts the stored scans ${whose}${started}. Sources with the most partial and unproven scans come first.`;
}

/**
 * @param {URLSearchParams} params
 * @returns {Page}
 */
export function sourcesPage(params) {
  const asked = params.get("period") ?? "";
  const period = asked === "any" || PERIODS.has(asked) ? asked : "24h";
  /** @type {{since: string, sources: Counts[], all: Counts, incomplete: boolean} | undefined} */
  let counted;
  /** @type {{name: string}[]} */
  let configured = [];

  /**
   * @param {string} name
   * @param {string} label
   */
  const view = (name, label) => ({
    label,
    href: href("sources", { period: name }),
    current: name === period,
  });

  return {
    title: () => "Sources",

    async load(signal) {
      const since = startOf(period);
      configured = (await get(["sources"], signal, { page_size: MAX_NAMES })).sources;
      counted = { since, ...(await get(["scan-counts"], signal, { since })) };
      return POLL_MS;
    },

    render({ caller }) {
      const views = [...PERIODS].map(([name, { label }]) => view(name, label));
      const heading = [
        h("div.heading", {}, h("h1", {}, "Sources"), verdictLegend()),
        tabs("Period", [...views, view("any", "Any time")]),
      ];
      if (!counted) return [heading];
      const { since, sources, all, incomplete } = counted;
      const used = new Set(sources.map(({ source }) => source));
      const unused = configured.map(({ name }) => name).filter((name) => !used.has(name));
      return [
        heading,
        h("p.muted.scope", {}, scope(since, caller)),
        incomplete &&
          h(
            "p.notice",
            {},
            "Scans of an earlier release are still being entered, and may not be counted.",
          ),
        h(
          "div.card.flush",
          {},
          all.total > 0
            ? table(
                "sources",
                COLUMNS,
                [...sources, all].map((counts) => row(counts, since)),
              )
            : h("p.empty", {}, "No scans in this time."),
        ),
        unused.length > 0 && h("p.muted", {}, `No scans of: ${unused.join(", ")}.`),
      ];
    },
  };
}
