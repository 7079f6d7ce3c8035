// One worklist with its items, where an approver decides on it.
import { get, getIfStored } from "./api.js";
import { askToApprove } from "./decisions.js";
import { foreign, h } from "./dom.js";
import { ItemList } from "./items.js";
import { card } from "./parts.js";
import { href } from "./route.js";
import { needs, worklistFacts } from "./worklist.js";

/** @import { Caller, Page, Report, Shell, Worklist } from "./types.js" */
/** @typedef {{worklist: Worklist, report: Report | undefined}} Loaded */

const POLL_MS = 2000;

/**
 * Callers can share a principal, so the name decides only once the scan has expired.
 * @param {Caller} caller
 * @param {Loaded} loaded
 */
const owns = (caller, { worklist, report }) =>
  report ? report.first_ref !== "" : worklist.principal === caller.principal;

/**
 * @param {Caller} caller
 * @param {Loaded} loaded
 */
const maySeeItems = (caller, loaded) =>
  caller.roles.includes("approver") || (caller.roles.includes("agent") && owns(caller, loaded));

/**
 * @param {Loaded} loaded
 * @param {ItemList} all
 * @param {Shell} shell
 */
function approval(loaded, all, shell) {
  const { caller } = shell;
  if (!caller.roles.includes("approver")) return h("span.muted", {}, "This needs an approver.");
  if (!caller.local && owns(caller, loaded)) {
    return h("span.muted", {}, "It is your own, so it needs another approver.");
  }
  const warnings = loaded.report?.status.warnings ?? [];
  const onclick = () => askToApprove(loaded.worklist, all.items, warnings, shell);
  return h("button.primary", { type: "button", onclick }, "Approve…");
}

/** @param {Loaded} loaded */
function origin({ worklist: { scan_id: id, source }, report }) {
  const scan = ["scan of ", foreign(source)];
  if (!report) return ["From a ", scan, " that is no longer stored"];
  return [
    "From a ",
    h("a", { href: href("scan", { id }) }, scan),
    report.purpose && [": ", foreign(report.purpose)],
  ];
}

/**
 * @param {string} id
 * @returns {Page}
 */
export function worklistPage(id) {
  const all = new ItemList("total");
  const lists = [new ItemList("in_doubt"), new ItemList("set_aside"), all];
  /** @type {Loaded | undefined} */
  let loaded;

  return {
    title: () => (loaded ? `Worklist ${loaded.worklist.job}` : "Worklist"),

    async load(signal, caller) {
      const { worklist } = await get(["worklists", id], signal);
      const report = await getIfStored(["scans", worklist.scan_id], signal);
      if (maySeeItems(caller, { worklist, report })) {
        await Promise.all(lists.map((list) => list.load(worklist, signal)));
      }
      loaded = { worklist, report };
      return POLL_MS;
    },

    render(shell) {
      if (!loaded) return undefined;
      const { worklist, report } = loaded;
      return [
        h(
          "div.heading",
          {},
          h(
            "div",
            {},
            h("h1", {}, "Worklist ", foreign(worklist.job), needs(worklist)),
            h("p.muted.purpose", {}, origin(loaded)),
          ),
          worklist.awaits_approval && approval(loaded, all, shell),
        ),
        card(
          "Progress",
          worklistFacts(worklist),
          report?.status.warnings.map((warning) =>
            h("p.notice", {}, h("b", {}, "Warning: "), foreign(warning)),
          ),
        ),
        maySeeItems(shell.caller, loaded)
          ? lists.map((list) => list.render(worklist, shell))
          : card("Items", h("p.withheld", {}, "Only its owner and approvers may see the items.")),
      ];
    },
  };
}
