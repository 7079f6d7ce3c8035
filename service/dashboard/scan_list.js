// The list of scans, a page at a time.
import { get } from "./api.js";
import { foreign, h } from "./dom.js";
import { count, counted, millis, moment, span, words } from "./format.js";
import { button, numberCell, table, when } from "./parts.js";
import { href } from "./route.js";
import { filterForm, filtersOf, queryOf } from "./scan_filters.js";
import { badge, verdictLegend, verdictOf } from "./verdict.js";

/** @import { Listing, Page, Progress, Status, Summary } from "./types.js" */

const PAGE_SIZE = 50;
const POLL_MS = 2000;
const COLUMNS = [
  "Verdict",
  "Scan",
  "Outcome",
  "#Records",
  "#Pages",
  "#Time",
  "Principal",
  "#Started",
];

/** @param {Status} status */
function outcome({ stop, wait_end_time: end }) {
  if (stop) return words(stop.reason);
  return end ? `Waiting until ${moment(end)}` : "In progress";
}

/** @param {Summary} scan */
function row(scan) {
  const { progress, claim, warnings } = scan.status;
  const verdict = verdictOf(scan.status);
  const remarks = [
    progress.throttled > 0 && "throttled",
    progress.retries > 0 && counted(progress.retries, "retry", "retries"),
    warnings.length > 0 && counted(warnings.length, "warning"),
  ];
  return h(
    "tr",
    { key: scan.scan_id },
    h("td.verdict", {}, badge(verdict)),
    h(
      "td.subject",
      {},
      h("a", { href: href("scan", { id: scan.scan_id }) }, foreign(scan.source)),
      scan.label && [" ", h("span.tag", { title: "Label" }, foreign(scan.label))],
      h("div.muted.clamped", { title: scan.purpose }, foreign(scan.purpose)),
      h("code.id", {}, scan.scan_id),
    ),
    h(
      "td.outcome",
      {},
      outcome(scan.status),
      remarks.map((remark) => remark && [" ", h("span.tag", {}, remark)]),
      h("div.muted.clamped", { title: claim }, foreign(claim)),
    ),
    numberCell("Records", count(progress.records_inspected)),
    numberCell("Pages", count(progress.pages)),
    numberCell("Time", span(millis(progress.elapsed))),
    h("td.owner", {}, foreign(scan.principal)),
    h("td.number.started", {}, when(scan.start_time)),
  );
}

/**
 * How upstream has treated these scans.
 * @param {Summary[]} scans
 */
function traffic(scans) {
  /** @param {(progress: Progress) => number} figure */
  const each = (figure) => scans.map((scan) => figure(scan.status.progress));
  /** @param {(progress: Progress) => number} figure */
  const sum = (figure) => each(figure).reduce((a, b) => a + b, 0);
  const requests = sum((progress) => progress.requests);
  const upstreamTime = sum((progress) => millis(progress.upstream_time));
  const slowest = Math.max(...each((progress) => millis(progress.slowest_request)));
  const figures = [
    counted(requests, "request"),
    upstreamTime > 0 && `mean latency ${span(upstreamTime / requests)}, slowest ${span(slowest)}`,
    counted(
      sum((progress) => progress.retries),
      "retry",
      "retries",
    ),
    `${count(sum((progress) => progress.throttled))} throttled`,
    `waited ${span(sum((progress) => millis(progress.time_paused)))}`,
  ];
  return `${counted(scans.length, "scan")} on this page: ${figures.filter(Boolean).join(", ")}.`;
}

/**
 * @param {URLSearchParams} params
 * @returns {Page}
 */
export function scanList(params) {
  const filters = filtersOf(params);
  const pageToken = params.get("page") ?? "";
  /** @type {Listing | undefined} */
  let listing;

  /** @param {string} page */
  function turnTo(page) {
    location.hash = href("scans", { ...filters, page });
    document.getElementById("paging")?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  /** @param {Listing} listing */
  function emptiness({ next_page_token: older, previous_page_token: newer }) {
    if (older || newer)
      return `Nothing on this page, but ${older ? "older" : "newer"} scans may match.`;
    const { search, ...others } = filters;
    if (Object.values(others).some(Boolean)) return "No scans match these filters.";
    return search
      ? "No stored scan that you may list has this whole id or label."
      : "No scans to show. They appear here as they start.";
  }

  /** @param {import("./dom.js").Props} props */
  function paging(props) {
    const [newer, older] = [listing?.previous_page_token ?? "", listing?.next_page_token ?? ""];
    return h(
      "nav.buttons",
      props,
      button("Newest", pageToken !== "", () => turnTo("")),
      button("Newer", newer !== "", () => turnTo(newer)),
      button("Older", older !== "", () => turnTo(older)),
    );
  }

  return {
    title: () => "Scans",

    async load(signal) {
      const query = { ...queryOf(filters), page_size: PAGE_SIZE, page_token: pageToken };
      listing = await get(["scans"], signal, query);
      return POLL_MS;
    },

    render({ caller }) {
      const scans = listing?.scans ?? [];
      // The upper buttons take the focus after a turn, so they stay while the next page loads.
      const hasPages = !listing || !!pageToken || !!listing.next_page_token;
      return [
        h("div.heading", {}, h("h1", {}, "Scans"), verdictLegend()),
        filterForm(filters, scans, caller),
        hasPages && paging({ id: "paging", tabindex: -1, "aria-label": "Paging" }),
        listing &&
          h(
            "div.card.flush",
            {},
            scans.length > 0
              ? table("scans", COLUMNS, scans.map(row))
              : h("p.empty", {}, emptiness(listing)),
          ),
        scans.length > 0 &&
          h(
            "div.footer",
            {},
            h("span.muted.traffic", {}, traffic(scans)),
            hasPages && paging({ "aria-label": "Paging, below the list" }),
          ),
      ];
    },
  };
}
