// One page of a listing whose tokens lead only forwards, and the way back through earlier pages.
import { failureOf } from "./api.js";
import { foreign, h } from "./dom.js";
import { count } from "./format.js";
import { button } from "./parts.js";

/** @import { Child } from "./dom.js" */
/** @typedef {{token: string, before: number}} Place A page's token, and the rows before it. */

export const ROWS = 20;

/** @template Row */
export class Pager {
  /** @type {Row[]} */
  rows = [];
  #name;
  /** @type {Place[]} Up to the page that is wanted. */
  #trail = [{ token: "", before: 0 }];
  /** What `rows` were read for. */
  #shown = { place: this.#trail[0], version: "", next: "" };
  #failure = "";

  /** @param {string} name Of the rows, such as "records". */
  constructor(name) {
    this.#name = name;
  }

  get #wanted() {
    return this.#trail[this.#trail.length - 1];
  }

  /**
   * @param {unknown} changesWith The page is read again only once this differs.
   * @param {(place: Place) => Promise<{rows: Row[], next: string}>} read
   * @param {AbortSignal} signal
   */
  async load(changesWith, read, signal) {
    const version = JSON.stringify(changesWith);
    this.#failure = await failureOf(async () => {
      while (this.#shown.place !== this.#wanted || this.#shown.version !== version) {
        const place = this.#wanted;
        let { rows, next } = await read(place);
        // A page can be empty without being the last.
        while (rows.length === 0 && next) ({ rows, next } = await read({ ...place, token: next }));
        signal.throwIfAborted();
        this.rows = rows;
        this.#shown = { place, version, next };
        // A listing can shrink, as gaps are closed or items settled.
        if (rows.length === 0 && this.#trail.length > 1) this.#trail.pop();
      }
    }, signal);
  }

  /**
   * Belongs above the rows, where their number cannot move a button that has the focus.
   * @param {number} total
   * @param {() => void} reload
   * @param {Child[]} actions
   */
  controls(total, reload, ...actions) {
    const { place, next } = this.#shown;
    const end = place.before + this.rows.length;
    /** @param {Place[]} trail */
    const turn = (trail) => () => {
      this.#trail = trail;
      reload();
    };
    const earlier = this.#trail.filter(({ before }) => before < place.before);
    const range = `${count(place.before + 1)} to ${count(end)} of ${count(Math.max(total, end))}`;
    return [
      h(
        "div.footer",
        {},
        (earlier.length > 0 || next) &&
          h(
            "nav.buttons",
            { "aria-label": `Pages of ${this.#name}` },
            button("First", earlier.length > 0, turn(earlier.slice(0, 1))),
            button("Previous", earlier.length > 0, turn(earlier)),
            button("Next", next !== "", turn([...earlier, place, { token: next, before: end }])),
            h("span.muted", {}, range),
          ),
        actions,
      ),
      this.#failure &&
        h("p.notice", {}, `The ${this.#name} were not read. `, foreign(this.#failure)),
    ];
  }
}
