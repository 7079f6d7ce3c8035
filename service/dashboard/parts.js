// Pieces that several pages use.
import { foreign, h } from "./dom.js";
import { count, counted, cut, dateAndClock, moment, words } from "./format.js";

/** @import { Child } from "./dom.js" */

export const LONGEST_VALUE = 160;

/**
 * @param {string} title
 * @param {Child[]} children
 */
export const card = (title, ...children) =>
  h("section.card", { "aria-label": title }, h("h2", {}, title), children);

/** @param {[string, Child][]} rows Those with no value are left out. */
export const facts = (rows) =>
  h(
    "dl.facts",
    {},
    rows.map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]),
  );

/**
 * A value from a caller or an upstream. A long one shows only its start until it is opened.
 * @param {string} text
 * @param {number} [length]
 */
export const folded = (text, length = LONGEST_VALUE) =>
  text.length <= length
    ? foreign(text)
    : h(
        "details.folded",
        {},
        h(
          "summary",
          {},
          foreign(cut(text, length)),
          h("span.muted", {}, ` ${counted(text.length, "character")}`),
        ),
        foreign(text),
      );

/**
 * Stands where something would be, if the caller could see it.
 * @param {string} what
 */
export const ownerOnly = (what) => h("p.withheld", {}, `Only the scan's owner may see ${what}.`);

/** @param {string[]} texts */
export const lines = (texts) =>
  texts.length > 0 && texts.map((text) => h("div", {}, h("code", {}, folded(text))));

/** @param {Record<string, string>} params */
export const paramList = (params) =>
  lines(
    Object.entries(params)
      .map(([name, value]) => `${name}=${value}`)
      .sort(),
  );

/** @param {number} share From 0 to 1. */
export const percent = (share) => `${(100 * Math.min(share, 1)).toFixed(3)}%`;

/**
 * A bar of parts, and its legend.
 * @param {string} whole What the bar shows, in words.
 * @param {[string, number][]} parts Each name is also a class, which gives the colour.
 */
export function shares(whole, parts) {
  const total = parts.reduce((sum, [, size]) => sum + size, 0);
  return h(
    "div.shares",
    {},
    h(
      "div.bar",
      { role: "img", "aria-label": whole },
      parts.map(
        ([name, size]) =>
          size > 0 &&
          h("span", {
            key: name,
            class: name,
            title: words(name),
            style: { width: percent(size / total) },
          }),
      ),
    ),
    h(
      "ul.legend",
      {},
      h("li", {}, h("b", {}, whole)),
      parts.map(([name, size]) =>
        h(
          "li",
          { key: name },
          h("span.swatch", { class: name }),
          `${count(size)} ${words(name).toLowerCase()}`,
        ),
      ),
    ),
  );
}

/**
 * @param {[string, string][]} choices Each value, with its label.
 * @param {string} chosen
 */
export const options = (choices, chosen) =>
  choices.map(([value, label]) =>
    h("option", { key: value, value, selected: value === chosen }, label),
  );

/**
 * Links to the views of one page.
 * @param {string} name
 * @param {{label: string, href: string, current: boolean}[]} views
 */
export const tabs = (name, views) =>
  h(
    "nav.tabs",
    { "aria-label": name },
    views.map(({ label, href, current }) =>
      h("a", { href, "aria-current": current && "true" }, label),
    ),
  );

/** @param {string} time */
export const when = (time) =>
  h("time", { datetime: time, title: dateAndClock(time) }, moment(time));

/**
 * Unlike a disabled button, one that is unavailable keeps the focus.
 * @param {string} label
 * @param {boolean} available
 * @param {() => void} act
 */
export const button = (label, available, act) =>
  h(
    "button",
    { type: "button", "aria-disabled": String(!available), onclick: () => available && act() },
    label,
  );

/**
 * @param {string} name A class.
 * @param {Child[]} columns A string's leading "#" marks a column of numbers.
 * @param {Child} rows
 */
export const table = (name, columns, rows) =>
  h(
    "table",
    { class: name },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        columns.map((column) =>
          typeof column === "string" && column[0] === "#"
            ? h("th.number", { scope: "col" }, column.slice(1))
            : h("th", { scope: "col" }, column),
        ),
      ),
    ),
    h("tbody", {}, rows),
  );

/**
 * A table's cell. The narrow form has no header row, and shows the label instead.
 * @param {string} label
 * @param {Child[]} children
 */
export const numberCell = (label, ...children) => h("td.number", { "data-label": label }, children);
