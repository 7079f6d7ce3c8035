// A worklist's items, a page at a time: all of them, or those in one state.
import { get } from "./api.js";
import { askToSettle } from "./decisions.js";
import { foreign, h } from "./dom.js";
import { moment, sentence, words } from "./format.js";
import { Pager, ROWS } from "./pager.js";
import { button, card, folded, paramList, table } from "./parts.js";

/** @import { Item, Shell, Worklist } from "./types.js" */

// By the name of their count.
const LISTS = {
  in_doubt: {
    title: "In doubt",
    state: "IN_DOUBT",
    advice:
      "The action may or may not have happened. An approver looks at the record, and settles the item.",
  },
  set_aside: {
    title: "Set aside",
    state: "SET_ASIDE",
    advice:
      "These are not handed out. To take them up, scan again and seal a new worklist for the job.",
  },
  total: { title: "Items", state: "", advice: "" },
};

/** @param {Item} item */
function reason({ state, claim_expire_time: end, note, filed_by: by }) {
  if (state === "ITEM_STATE_IN_DOUBT") {
    return `An agent claimed it, and filed no receipt${end ? ` by ${moment(end)}` : ""}.`;
  }
  if (state === "ITEM_STATE_SET_ASIDE") return foreign(sentence(note));
  return [note && folded(note), by && h("div.muted", {}, "Filed by ", foreign(by))];
}

export class ItemList {
  #kind;
  /** @type {Pager<Item>} */
  #pager;

  /** @param {keyof typeof LISTS} kind */
  constructor(kind) {
    this.#kind = kind;
    this.#pager = new Pager(
      kind === "total" ? "items" : `items ${LISTS[kind].title.toLowerCase()}`,
    );
  }

  /** Those on the page that is shown. */
  get items() {
    return this.#pager.rows;
  }

  /**
   * @param {Worklist} worklist
   * @param {AbortSignal} signal
   */
  async load({ worklist_id: id, counts }, signal) {
    const { state } = LISTS[this.#kind];
    const total = counts[this.#kind];
    /** @param {import("./pager.js").Place} place */
    const read = async ({ token, before }) => {
      /** @type {Item[]} */
      const rows = [];
      let next = token;
      // A search for a state can give short pages.
      do {
        const query = { state, page_size: ROWS - rows.length, page_token: next };
        const reply = await get(["worklists", id, "items"], signal, query);
        rows.push(...reply.items);
        next = before === 0 && rows.length >= total ? "" : reply.next_page_token;
      } while (next && rows.length < ROWS);
      return { rows, next };
    };
    if (total > 0) await this.#pager.load(counts, read, signal);
  }

  /**
   * @param {Worklist} worklist
   * @param {Shell} shell
   */
  render(worklist, shell) {
    const { title, advice } = LISTS[this.#kind];
    const total = worklist.counts[this.#kind];
    if (total === 0) return undefined;
    const settles = this.#kind === "in_doubt" && shell.caller.roles.includes("approver");
    const hasParams = this.items.some(({ params }) => Object.keys(params).length > 0);
    /** @param {Item} item */
    const row = (item) =>
      h(
        "tr",
        { key: JSON.stringify([item.id, Object.entries(item.params).sort()]) },
        h("td.item", {}, h("code", {}, folded(item.id))),
        hasParams && h("td.params", {}, paramList(item.params)),
        h("td.state", {}, words(item.state === "ITEM_STATE_RECEIPTED" ? item.outcome : item.state)),
        h("td.reason", {}, reason(item)),
        settles &&
          h(
            "td.number",
            {},
            button("Settle…", true, () => askToSettle(worklist, item, shell)),
          ),
      );
    const columns = [
      "Id",
      hasParams && "Parameters",
      "State",
      "Reason or note",
      settles && "#Action",
    ];
    return card(
      title,
      advice && h("p.muted", {}, advice),
      this.#pager.controls(total, shell.reload),
      this.items.length > 0 && table("items", columns.filter(Boolean), this.items.map(row)),
    );
  }
}
