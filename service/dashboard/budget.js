// A bar for each limit of a scan's budget.
import { h } from "./dom.js";
import { bytes, count, millis, span } from "./format.js";
import { card, percent } from "./parts.js";

/** @param {import("./types.js").Report} report */
export function budgetCard({ budget, budget_set_by: setBy, status: { progress, stop } }) {
  /** @type {[string, string, string, number, number | undefined, (value: number) => string][]} */
  const limits = [
    ["Pages", "max_pages", "PAGE", progress.pages, budget.max_pages, count],
    ["Records", "max_records", "RECORD", progress.records_inspected, budget.max_records, count],
    ["Requests", "max_requests", "REQUEST", progress.requests, budget.max_requests, count],
    ["Bytes", "max_bytes", "BYTE", Number(progress.bytes), Number(budget.max_bytes), bytes],
    ["Time", "max_duration", "TIME", millis(progress.elapsed), millis(budget.max_duration), span],
    ["Cost", "max_cost", "COST", progress.cost, budget.max_cost, count],
  ];
  return card(
    "Budget",
    limits.map(([name, field, reason, used, limit, format]) => {
      if (limit === undefined) return undefined;
      const stopped = stop?.reason === `STOP_REASON_${reason}_LIMIT_EXCEEDED`;
      const text = `${format(used)} of ${format(limit)}`;
      return h(
        "div.limit",
        { class: stopped && "reached" },
        h(
          "span",
          {},
          name,
          setBy[field] && h("small.muted", {}, ` set by ${setBy[field]}`),
          stopped && [" ", h("span.tag", {}, "stopped the scan")],
        ),
        h("span.number", {}, text),
        h(
          "div.bar",
          {
            role: "meter",
            "aria-label": name,
            "aria-valuemax": limit,
            "aria-valuenow": Math.min(used, limit),
            "aria-valuetext": text,
          },
          used > 0 && h("span", { style: { width: percent(used / limit) } }),
        ),
      );
    }),
  );
}
