// The parts of the bar above every page.
import { token } from "./api.js";
import { foreign, h } from "./dom.js";
import { count, moment } from "./format.js";
import { currentRoute, href } from "./route.js";

/**
 * @param {string} listHref The list of scans as it was left.
 * @param {number} awaiting How many worklists await approval.
 */
export function navigation(listHref, awaiting) {
  const { name } = currentRoute();
  const section = ["source", "worklist"].find((each) => name.startsWith(each)) ?? "scan";
  /** @param {string} each */
  const current = (each) => each === section && "page";
  return h(
    "nav",
    { "aria-label": "Pages" },
    h("a", { href: listHref, "aria-current": current("scan") }, "Scans"),
    h("a", { href: href("sources"), "aria-current": current("source") }, "Sources"),
    h(
      "a",
      { href: href("worklists"), "aria-current": current("worklist") },
      "Worklists",
      awaiting > 0 && [" ", h("span.tag.need", { title: "Awaiting approval" }, count(awaiting))],
    ),
  );
}

/**
 * @param {{loadedAt: number, stale: boolean, paused: boolean}} polling
 * @param {() => void} togglePause
 */
export function freshness({ loadedAt, stale, paused }, togglePause) {
  const state = stale ? "Stale" : paused ? "Paused" : "Live";
  return h(
    "div.freshness",
    { class: state.toLowerCase() },
    loadedAt > 0 && h("span", {}, `${state} · ${moment(loadedAt)}`),
    h("button", { type: "button", onclick: togglePause }, paused ? "Go live" : "Pause"),
  );
}

/**
 * @param {import("./types.js").Caller} who
 * @param {() => void} signOut
 */
export const identity = (who, signOut) =>
  h(
    "div.identity",
    {},
    who.local
      ? h("span.muted", {}, "Local caller")
      : h(
          "span",
          { title: `Tenant ${who.tenant}` },
          foreign(who.principal),
          h("span.muted", {}, ` · ${who.roles.join(", ")}`),
        ),
    token.get() && h("button", { type: "button", onclick: signOut }, "Sign out"),
  );
