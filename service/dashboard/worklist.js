// How a worklist stands: its progress, its claim and its approval.
import { foreign, h } from "./dom.js";
import { count, counted, sentence, words } from "./format.js";
import { facts, shares, when } from "./parts.js";
import { href } from "./route.js";

/** @import { Change, Worklist } from "./types.js" */

const RECEIPTED = ["done", "failed", "skipped", "receipted_elsewhere"];
const STATES = [...RECEIPTED, "set_aside", "in_doubt", "claimed", "waiting"];
/** @type {Change[]} */
const CERTAIN = ["added", "changed", "dropped"];
/** @type {Change[]} */
const UNCERTAIN = ["maybe_added", "maybe_dropped"];

/** @param {Worklist} worklist */
function sinceEarlier({ difference }) {
  if (difference?.earlier_worklist_expired) return "Not compared: that worklist has expired.";
  if (!difference?.earlier_worklist_id) return false;
  /** @param {Change[]} changes */
  const listed = (changes) =>
    changes
      .flatMap((change) => {
        const records = difference[change]?.count;
        return records ? `${count(records)} ${words(change).toLowerCase()}` : [];
      })
      .join(", ");
  const [certain, uncertain] = [listed(CERTAIN), listed(UNCERTAIN)];
  if (!uncertain) return certain || "No difference";
  return [
    certain && h("div", {}, certain),
    h("div", {}, `${uncertain}, which the other scan may just have missed`),
  ];
}

/** @param {Worklist} worklist */
export function worklistFacts(worklist) {
  const { counts, approval_reason: reason } = worklist;
  const receipts = RECEIPTED.reduce((sum, state) => sum + counts[state], 0);
  return [
    shares(
      `${count(receipts)} of ${counted(counts.total, "item")} with a receipt`,
      STATES.filter((state) => counts[state] > 0).map((state) => [state, counts[state]]),
    ),
    facts([
      ["Claim when sealed", foreign(worklist.claim)],
      ["Why approval", reason && foreign(sentence(reason))],
      ["Since the last worklist", sinceEarlier(worklist)],
      ["Approved by", worklist.approved_by && foreign(worklist.approved_by)],
      ["Approver's note", worklist.approval_note && foreign(worklist.approval_note)],
      ["Sealed", [when(worklist.seal_time), " by ", foreign(worklist.principal)]],
      ["Id", h("code", {}, worklist.worklist_id)],
    ]),
  ];
}

/**
 * What it needs a person for.
 * @param {Worklist} worklist
 */
export const needs = ({ awaits_approval: awaits, counts }) =>
  [awaits && "Awaits approval", counts.in_doubt > 0 && `${count(counts.in_doubt)} in doubt`].map(
    (need) => need && [" ", h("span.tag.need", {}, need)],
  );

/**
 * For its scan's page.
 * @param {Worklist} worklist
 */
export function worklistSummary(worklist) {
  const link = href("worklist", { id: worklist.worklist_id });
  return h(
    "article.worklist",
    { key: worklist.worklist_id },
    h(
      "div.heading",
      {},
      h("h3", {}, foreign(worklist.job), needs(worklist)),
      h("a", { href: link }, worklist.awaits_approval ? "Review for approval" : "See the items"),
    ),
    worklistFacts(worklist),
  );
}
