// An approver's two decisions: to approve a worklist, and to settle an item that is in doubt.
import { post } from "./api.js";
import { confirmThen, noteField } from "./confirm.js";
import { foreign, h } from "./dom.js";
import { count, counted, cut } from "./format.js";
import { facts, folded, LONGEST_VALUE, paramList } from "./parts.js";

/** @import { Item, Shell, Worklist } from "./types.js" */

const ITEMS_IN_QUESTION = 5;

/** @type {Record<string, {label: string, request: object}>} */
const SETTLEMENTS = {
  done: { label: "It was done", request: { outcome: "DONE" } },
  failed: { label: "It was tried, and failed", request: { outcome: "FAILED" } },
  skipped: { label: "Nothing happened; skip it", request: { outcome: "SKIPPED" } },
  again: { label: "Nothing happened; offer it again", request: { offer_again: true } },
};

/**
 * @param {Item[]} items
 * @param {number} total
 */
function sample(items, total) {
  const some = items.slice(0, ITEMS_IN_QUESTION);
  /** @param {Item} item */
  const line = ({ id, params }) => {
    const where = Object.entries(params)
      .map((param) => param.join("="))
      .sort();
    return h("li", {}, h("code", {}, foreign(cut([id, ...where].join(" "), LONGEST_VALUE))));
  };
  return h(
    "ul.sample",
    {},
    some.map(line),
    total > some.length &&
      h("li.muted", {}, `and ${count(total - some.length)} more, listed on the page`),
  );
}

/**
 * @param {Worklist} worklist
 * @param {Item[]} items Some of its items.
 * @param {string[]} warnings Its scan's.
 * @param {Shell} shell
 */
export const askToApprove = (worklist, items, warnings, shell) =>
  confirmThen({
    title: "Approve this worklist?",
    body: [
      h(
        "p",
        {},
        "Agents can then act on ",
        h("b", {}, counted(worklist.counts.total, "record")),
        " of ",
        foreign(worklist.source),
        " for the job ",
        h("b", {}, foreign(worklist.job)),
        ". This cannot be taken back.",
      ),
      sample(items, worklist.counts.total),
      h(
        "p.why",
        {},
        "It needs approval because ",
        foreign(worklist.approval_reason),
        ". You are accepting this claim:",
      ),
      // The scan may have been resumed since, and claim more than the worklist can.
      h("blockquote", {}, foreign(worklist.claim)),
      warnings.map((warning) => h("p.notice", {}, foreign(warning))),
      noteField("Note: why this is good enough"),
    ],
    yes: "Approve",
    no: "Not now",
    async act(fields) {
      const path = ["worklists", worklist.worklist_id, "approve"];
      const reply = await post(path, { note: fields.get("note") });
      if (!reply.already_approved) return "";
      return `Too late: ${reply.worklist.approved_by} had already approved it. Your note was not recorded.`;
    },
    reload: shell.reload,
  });

/**
 * @param {Worklist} worklist
 * @param {Item} item
 * @param {Shell} shell
 */
export const askToSettle = (worklist, { id, params }, shell) =>
  confirmThen({
    title: "Settle this item?",
    body: [
      facts([
        ["Job", foreign(worklist.job)],
        ["Record", h("code", {}, folded(id))],
        ["Parameters", paramList(params)],
      ]),
      h(
        "fieldset",
        {},
        h("legend", {}, "What became of the action?"),
        Object.entries(SETTLEMENTS).map(([value, { label }]) =>
          h(
            "label.check",
            {},
            h("input", { type: "radio", name: "settlement", value, required: true }),
            label,
          ),
        ),
      ),
      noteField("Note: how you found out"),
    ],
    yes: "Settle",
    no: "Not now",
    async act(fields) {
      const { request } = SETTLEMENTS[String(fields.get("settlement"))];
      const path = ["worklists", worklist.worklist_id, "settle"];
      await post(path, { id, params, note: fields.get("note"), ...request });
      return "";
    },
    reload: shell.reload,
  });
