// Keeps how far each entry of the history was scrolled. The browser would restore that too early,
// while the page is still empty.

history.scrollRestoration = "manual";

let suspended = true;

/** For the time in which a page is not yet shown. */
export function suspendScroll() {
  suspended = true;
}

/** Does nothing unless it follows suspendScroll. */
export function restoreScroll() {
  if (suspended && history.state) scrollTo(0, history.state.top);
  suspended = false;
}

function remember() {
  if (!suspended) history.replaceState({ top: scrollY }, "");
}

addEventListener("scrollend", remember);
// Not every browser has scrollend, and a link may be followed before it comes.
addEventListener("click", remember, { capture: true });
