// The filters of the list of scans: in the address, in a form, and as the service takes them.
import { h } from "./dom.js";
import { moment, words } from "./format.js";
import { button, options } from "./parts.js";
import { PERIODS, startOf } from "./periods.js";
import { href } from "./route.js";
import { STOP_REASONS } from "./stop_reasons.js";
import { VERDICT_NAMES, VERDICTS } from "./verdict.js";

/** @import { Child } from "./dom.js" */
/** @typedef {Record<(typeof NAMES)[number], string>} Filters */

const NAMES = /** @type {const} */ ([
  "search",
  "state",
  "source",
  "principal",
  "stop_reason",
  "since",
  "throttled",
]);

// Names to suggest. They outlive a change of filter, which would otherwise hide the others.
const seen = { by: "", source: new Set(), principal: new Set() };

/** @param {string} state */
const verdictNamed = (state) => VERDICT_NAMES.find((name) => name === state);

/**
 * @param {URLSearchParams | FormData} fields
 * @returns {Filters}
 */
export function filtersOf(fields) {
  const entries = NAMES.map((name) => [name, String(fields.get(name) ?? "").trim()]);
  const filters = Object.fromEntries(entries);
  return {
    ...filters,
    state: verdictNamed(filters.state) ?? "",
    throttled: filters.throttled === "true" ? "true" : "",
  };
}

/** @param {Filters} filters */
export function queryOf({ state, ...others }) {
  const verdict = verdictNamed(state);
  return { ...others, verdict: verdict ? VERDICTS[verdict].filter : "" };
}

/** @param {Event} event */
function apply(event) {
  event.preventDefault();
  const filters = filtersOf(new FormData(/** @type {HTMLFormElement} */ (event.currentTarget)));
  // A page token holds for one filter only, so the address has a time that stands still.
  location.hash = href("scans", { ...filters, since: startOf(filters.since) || filters.since });
}

/**
 * @param {string} name
 * @param {string} label
 * @param {Child[]} control
 */
const field = (name, label, ...control) =>
  h("div.field", { class: name }, h("label", { for: name }, label), control);

/**
 * @param {Filters} filters
 * @param {import("./types.js").Summary[]} scans Those that are shown.
 * @param {import("./types.js").Caller} caller
 */
export function filterForm(filters, scans, caller) {
  if (seen.by !== caller.principal) {
    Object.assign(seen, { by: caller.principal, source: new Set(), principal: new Set() });
  }
  for (const scan of scans) {
    seen.source.add(scan.source);
    seen.principal.add(scan.principal);
  }
  /**
   * @param {keyof Filters} name
   * @param {string} label
   * @param {Child[]} choices
   */
  const choice = (name, label, ...choices) =>
    field(name, label, h("select", { id: name, name }, h("option", { value: "" }, "Any"), choices));
  /**
   * @param {keyof Filters} name
   * @param {string} label
   * @param {Set<string>} suggestions
   */
  const text = (name, label, suggestions = new Set()) =>
    field(
      name,
      label,
      h("input", {
        id: name,
        name,
        value: filters[name],
        list: `${name}-names`,
        placeholder: "Any",
        autocapitalize: "off",
        spellcheck: "false",
      }),
      h(
        "datalist",
        { id: `${name}-names` },
        [...suggestions].sort().map((value) => h("option", { key: value, value })),
      ),
    );
  const { state, stop_reason: reason, since, throttled } = filters;
  return h(
    "form.filters",
    { role: "search", autocomplete: "off", onchange: apply, onsubmit: apply },
    text("search", "Id or label"),
    choice(
      "state",
      "Verdict",
      options(
        VERDICT_NAMES.map((name) => [name, words(name)]),
        state,
      ),
    ),
    text("source", "Source", seen.source),
    text("principal", "Principal", seen.principal),
    choice(
      "stop_reason",
      "Stop reason",
      Object.entries(STOP_REASONS).map(([label, reasons]) =>
        h(
          "optgroup",
          { label },
          options(
            reasons.map((name) => [name, words(name)]),
            reason,
          ),
        ),
      ),
    ),
    choice(
      "since",
      "Started",
      since && options([[since, `Since ${moment(since)}`]], since),
      options(
        [...PERIODS].map(([name, { label }]) => [name, label]),
        since,
      ),
    ),
    h(
      "label.check",
      {},
      h("input", { type: "checkbox", name: "throttled", value: "true", checked: !!throttled }),
      "Was throttled",
    ),
    button("Clear", Object.values(filters).some(Boolean), () => (location.hash = href("scans"))),
  );
}
