// Opens the page that the address names, signs in, polls, and says when data is stale.
import { failureOf, get, hasStatus, messageOf, token } from "./api.js";
import { dismissQuestion } from "./confirm.js";
import { defused, foreign, h, patch } from "./dom.js";
import { moment } from "./format.js";
import { freshness, identity, navigation } from "./header.js";
import { Poller } from "./poller.js";
import { currentRoute, href } from "./route.js";
import { scanList } from "./scan_list.js";
import { scanPage } from "./scan_page.js";
import { restoreScroll, suspendScroll } from "./scroll.js";
import { signInForm } from "./sign_in.js";
import { sourcesPage } from "./sources_page.js";
import { countAwaiting, worklistList } from "./worklist_list.js";
import { worklistPage } from "./worklist_page.js";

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
/** How many worklists await approval; 0 if the caller is no approver. */
let awaiting = 0;
let needsToken = false;
let refusal = "";
let loadedAt = 0;
let failures = 0;
let failure = "";

/** @param {AbortSignal} signal */
async function load(signal) {
  // Roles can change with the configuration, so each page asks again.
  /** @type {Caller} */
  const who = loadedAt && caller ? caller : await get(["caller"], signal);
  caller = who;
  const countQueue = async () => {
    awaiting = who.roles.includes("approver") ? await countAwaiting(signal) : 0;
  };
  const [delay] = await Promise.all([page.load(signal, who), failureOf(countQueue, signal)]);
  return delay;
}

/** @param {AbortSignal} signal */
async function poll(signal) {
  let delay;
  try {
    delay = await load(signal);
    signal.throwIfAborted();
    loadedAt = Date.now();
    failures = 0;
  } catch (error) {
    if (signal.aborted) return 0;
    if (hasStatus(error, 401)) {
      const what = caller ? "no longer accepts" : "did not accept";
      askForToken(token.get() ? `The service ${what} the token. ${messageOf(error)}` : "");
      return 0;
    }
    failure = messageOf(error);
    delay = Math.min(1000 * 2 ** failures++, SLOWEST_RETRY_MS);
  }
  draw();
  if (loadedAt) restoreScroll();
  return delay;
}

/** @param {string} why Empty unless a token was refused. */
function askForToken(why) {
  // Each refused call is an audit line, so nothing is sent until there is a new token.
  poller.stop();
  token.forget();
  dismissQuestion();
  suspendScroll();
  caller = undefined;
  awaiting = 0;
  needsToken = true;
  refusal = why;
  draw();
  root.querySelector("input")?.focus();
}

/** @param {string} value */
function signIn(value) {
  token.set(value);
  needsToken = false;
  open();
}

/**
 * @param {string} name
 * @param {URLSearchParams} params
 */
function pageAt(name, params) {
  if (name === "scan") return scanPage(params.get("id") ?? "");
  if (name === "sources") return sourcesPage(params);
  if (name === "worklists") return worklistList(params);
  if (name === "worklist") return worklistPage(params.get("id") ?? "");
  listHref = location.hash || href("scans");
  return scanList(params);
}

function open() {
  const { name, params } = currentRoute();
  page = pageAt(name, params);
  loadedAt = failures = 0;
  dismissQuestion();
  suspendScroll();
  // A change of filter leaves the focus where it is.
  const from = place;
  place = `${name} ${params.get("id")}`;
  draw();
  // What was typed for another address must not pass for this one's filter.
  for (const form of Array.from(document.forms)) form.reset();
  if (from && from !== place) {
    root.querySelector("main")?.focus();
    scrollTo(0, 0);
  }
  if (!needsToken) poller.restart();
}

function togglePause() {
  poller.togglePause();
  draw();
}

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
  const signedIn = !needsToken;
  const stale = signedIn && failures > 0;
  document.title = defused(`${signedIn ? page.title() : "Sign in"} · Pagewarden`);
  patch(root, [
    h(
      "header.top",
      {},
      h("span.brand", {}, h("img", { src: "dashboard/icon.svg", alt: "" }), "Pagewarden"),
      signedIn && [
        navigation(listHref, awaiting),
        freshness({ loadedAt, stale, paused: poller.paused }, togglePause),
        caller && identity(caller, () => askForToken("")),
      ],
    ),
    stale && failureBanner(),
    h(
      "main",
      { key: place, tabindex: -1, "aria-busy": String(signedIn && !loadedAt && !stale) },
      signedIn
        ? caller && page.render({ caller, redraw: draw, reload: () => poller.restart() })
        : signInForm(refusal, signIn),
    ),
  ]);
}

addEventListener("hashchange", open);
open();
