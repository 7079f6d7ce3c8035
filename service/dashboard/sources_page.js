// How each source has behaved, summed over the newest scans.
import { get } from "./api.js";
import { foreign, h } from "./dom.js";
import { bare, count, counted, dateAndClock, millis, span, words } from "./format.js";
import { numberCell, table } from "./parts.js";
import { href } from "./route.js";
import { icon, VERDICT_NAMES, verdictOf } from "./verdict.js";

/** @import { Caller, Page, Progress, Summary } from "./types.js" */

const MAX_ITEMS = 1000;
const MAX_PAGES = 10;
const POLL_MS = 30_000;

/**
 * The start of a listing, whose pages may be short.
 * @param {"scans" | "sources"} name
 * @param {AbortSignal} signal
 * @returns {Promise<{items: any[], more: boolean}>}
 */
async function firstOf(name, signal) {
  const items = [];
  let token = "";
  for (let pages = 0; pages < MAX_PAGES && items.length < MAX_ITEMS; pages++) {
    const query = { page_size: MAX_ITEMS - items.length, page_token: token };
    const reply = await get([name], signal, query);
    items.push(...reply[name]);
    token = reply.next_page_token;
    if (!token) break;
  }
  return { items, more: token !== "" };
}

/**
 * @template T
 * @param {Summary[]} scans
 * @param {(scan: Summary) => T} keyOf
 */
function grouped(scans, keyOf) {
  /** @type {Map<T, Summary[]>} */
  const groups = new Map();
  for (const scan of scans) {
    const group = groups.get(keyOf(scan)) ?? [];
    groups.set(keyOf(scan), group);
    group.push(scan);
  }
  return groups;
}

/**
 * @param {string} source
 * @param {Summary[]} scans
 */
function row(source, scans) {
  /** @param {(progress: Progress) => number} figure */
  const each = (figure) => scans.map((scan) => figure(scan.status.progress));
  /** @param {(progress: Progress) => number} figure */
  const sum = (figure) => each(figure).reduce((a, b) => a + b, 0);
  const requests = sum((progress) => progress.requests);
  const throttled = sum((progress) => progress.throttled);
  const upstreamTime = sum((progress) => millis(progress.upstream_time));
  const slowest = Math.max(...each((progress) => millis(progress.slowest_request)));
  const verdicts = grouped(scans, (scan) => verdictOf(scan.status));
  const reasons = [...grouped(scans, (scan) => bare(scan.status.stop?.reason ?? ""))]
    .filter(([reason]) => reason)
    .sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || a.localeCompare(b));
  /**
   * @param {Record<string, string>} filter
   * @param {import("./dom.js").Child[]} label
   */
  const link = (filter, ...label) =>
    h("a", { key: Object.values(filter)[0], href: href("scans", { source, ...filter }) }, label);
  return h(
    "tr",
    { key: source },
    h(
      "td.subject",
      {},
      link({}, foreign(source)),
      h("div.muted", {}, counted(scans.length, "scan")),
    ),
    h(
      "td.tally",
      {},
      VERDICT_NAMES.map((state) => {
        const some = verdicts.get(state);
        return some && link({ state }, icon(state), `${count(some.length)} ${state}`);
      }),
    ),
    h(
      "td.tally",
      {},
      reasons.map(([reason, some]) =>
        link({ stop_reason: reason }, h("b", {}, count(some.length)), ` ${words(reason)}`),
      ),
    ),
    numberCell("Requests", count(requests)),
    numberCell("Mean", upstreamTime > 0 ? span(upstreamTime / requests) : "–"),
    numberCell("Slowest", upstreamTime > 0 ? span(slowest) : "–"),
    numberCell("Retries", count(sum((progress) => progress.retries))),
    numberCell("Throttled", h(throttled > 0 ? "span.tag" : "span", {}, count(throttled))),
    numberCell("Waited", span(sum((progress) => millis(progress.waited)))),
  );
}

/**
 * @param {Summary[]} scans
 * @param {boolean} more
 * @param {Caller} caller
 */
function coverage(scans, more, caller) {
  const oldest = scans.at(-1);
  if (!oldest) {
    return more
      ? "The newest pages of the listing were empty. Older scans are not counted."
      : "There are no stored scans that you may list.";
  }
  const oversees = caller.roles.some((role) => role !== "agent");
  return [
    `Covers the ${more ? "newest " : ""}${counted(scans.length, "stored scan")}`,
    oversees ? "that you may list," : "of your own,",
    `started since ${dateAndClock(oldest.start_time)}.`,
    more ? "Older scans are not counted." : "Expired scans are not counted.",
    `Read every ${span(POLL_MS)}.`,
  ].join(" ");
}

/** @returns {Page} */
export function sourcesPage() {
  /** @type {{scans: Summary[], more: boolean, names: string[]} | undefined} */
  let loaded;

  return {
    title: () => "Sources",

    async load(signal) {
      const scans = await firstOf("scans", signal);
      const sources = await firstOf("sources", signal);
      const names = sources.items.map(({ name }) => name);
      loaded = { scans: scans.items, more: scans.more, names };
      return POLL_MS;
    },

    render({ caller }) {
      const heading = h("h1", {}, "Sources");
      if (!loaded) return [heading];
      // The rows come from the scans, since an observer may see those and have no sources.
      const bySource = grouped(loaded.scans, (scan) => scan.source);
      const rows = [...bySource].sort(([a], [b]) => a.localeCompare(b));
      const unused = loaded.names.filter((name) => !bySource.has(name));
      const figures = [
        "#Requests",
        "#Mean latency",
        "#Slowest",
        "#Retries",
        "#Throttled",
        "#Waited",
      ];
      return [
        heading,
        h("p.muted.coverage", {}, coverage(loaded.scans, loaded.more, caller)),
        rows.length > 0 &&
          h(
            "div.card.flush",
            {},
            table(
              "sources",
              ["Source", "Verdicts", "Stop reasons", ...figures],
              rows.map(([source, scans]) => row(source, scans)),
            ),
          ),
        unused.length > 0 && h("p.muted", {}, `Not among these scans: ${unused.join(", ")}.`),
      ];
    },
  };
}
