// The frame around every page: navigation, signing in, polling, and saying when data is stale.
import { get, hasStatus, messageOf, token } from "./api.js";
import { dismissQuestion } from "./confirm.js";
import { defused, foreign, h, patch } from "./dom.js";
import { moment } from "./format.js";
import { Poller } from "./poller.js";
import { currentRoute, href } from "./route.js";
import { scanList } from "./scan_list.js";
import { scanPage } from "./scan_page.js";
import { signInForm } from "./sign_in.js";
import { sourcesPage } from "./sources_page.js";

/** @import { Caller, Page } from "./types.js" */

const SLOWEST_RETRY_MS = 15_000;

const root = /** @type {HTMLElement} */ (document.getElementById("app"));
const poller = new Poller(poll);

/** @type {Page} */
let page;
let place = "";
let listHref = href("scans");
/** @type {Caller | undefined} */
let caller;
/** @type {"no" | "asked" | "refused"} */
let needsToken = "no";
let loadedAt = 0;
let failures = 0;
let failure = "";

/** @param {AbortSignal} signal */
async function poll(signal) {
  let delay;
  try {
    // Roles can change with the configuration, so each page asks again.
    if (!loadedAt) caller = await get(["caller"], signal);
    delay = await page.load(signal);
    loadedAt = Date.now();
    failures = 0;
  } catch (error) {
    if (signal.aborted) return 0;
    if (hasStatus(error, 401)) {
      askForToken(token.get() ? "refused" : "asked");
      return 0;
    }
    failure = messageOf(error);
    delay = Math.min(1000 * 2 ** failures++, SLOWEST_RETRY_MS);
  }
  draw();
  return delay;
}

/** @param {"asked" | "refused"} why */
function askForToken(why) {
  // Each refused call is an audit line, so nothing is sent until there is a new token.
  poller.stop();
  token.forget();
  dismissQuestion();
  caller = undefined;
  needsToken = why;
  draw();
  root.querySelector("input")?.focus();
}

/** @param {string} value */
function signIn(value) {
  token.set(value);
  needsToken = "no";
  open();
}

function open() {
  const { name, params } = currentRoute();
  if (name === "scan") page = scanPage(params.get("id") ?? "");
  else if (name === "sources") page = sourcesPage();
  else {
    page = scanList(params);
    listHref = location.hash || href("scans");
  }
  loadedAt = failures = 0;
  dismissQuestion();
  // A change of filter leaves the focus where it is.
  const from = place;
  place = `${name} ${params.get("id")}`;
  draw();
  if (from && from !== place) {
    root.querySelector("main")?.focus();
    scrollTo(0, 0);
  }
  if (needsToken === "no") poller.restart();
}

function navigation() {
  const onSources = currentRoute().name === "sources";
  return h(
    "nav",
    { "aria-label": "Pages" },
    h("a", { href: listHref, "aria-current": !onSources && "page" }, "Scans"),
    h("a", { href: href("sources"), "aria-current": onSources && "page" }, "Sources"),
  );
}

function freshness() {
  const state = failures ? "Stale" : poller.paused ? "Paused" : "Live";
  const toggle = () => {
    poller.togglePause();
    draw();
  };
  return h(
    "div.freshness",
    { class: state.toLowerCase() },
    loadedAt > 0 && h("span", {}, `${state} · ${moment(loadedAt)}`),
    h("button", { type: "button", onclick: toggle }, poller.paused ? "Go live" : "Pause"),
  );
}

/** @param {Caller} who */
const identity = (who) =>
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
    token.get() && h("button", { type: "button", onclick: () => askForToken("asked") }, "Sign out"),
  );

const failureBanner = () =>
  h(
    "p.banner",
    { role: "alert" },
    h(
      "strong",
      {},
      loadedAt ? `Stale: this is how things stood at ${moment(loadedAt)}. ` : "Could not load. ",
    ),
    foreign(failure),
  );

function draw() {
  const signedIn = needsToken === "no";
  const stale = signedIn && failures > 0;
  document.title = defused(`${signedIn ? page.title() : "Sign in"} · Pagewarden`);
  patch(root, [
    h(
      "header.top",
      {},
      h("span.brand", {}, h("img", { src: "dashboard/icon.svg", alt: "" }), "Pagewarden"),
      signedIn && [navigation(), freshness(), caller && identity(caller)],
    ),
    stale && failureBanner(),
    h(
      "main",
      { key: place, tabindex: -1, "aria-busy": String(signedIn && !loadedAt && !stale) },
      signedIn
        ? caller && page.render({ caller, redraw: draw, reload: () => poller.restart() })
        : signInForm(needsToken === "refused", signIn),
    ),
  ]);
}

addEventListener("hashchange", open);
open();
