// Requests, retries, failures, waits and events along one axis of time, each kind in its own lane.
import { h } from "./dom.js";
import { count, counted, millis, moment, span, words } from "./format.js";
import { isCall, isRequest, stoppedScan } from "./journal.js";
import { card, percent } from "./parts.js";

/** @import { Entry, Report } from "./types.js" */
/** @typedef {{from: number, to: number, title: string}} Mark */

// Marks that start within one such part of the axis are drawn as one, which bounds a lane.
const RESOLUTION = 300;

/**
 * @param {Entry} entry
 * @returns {Mark}
 */
function requestMark(entry) {
  const from = Date.parse(entry.time);
  const took = millis(entry.duration);
  const title = `Entry ${entry.sequence}: ${entry.status || "no response"} after ${span(took)}`;
  return { from, to: from + took, title };
}

/**
 * Covers only the time that has passed: a wait may be under way, or a stop may have ended it.
 * @param {Entry} entry
 * @param {Entry[]} stops
 * @returns {Mark}
 */
function waitMark(entry, stops) {
  const { to: from } = requestMark(entry);
  const stop = stops.find(({ sequence }) => sequence >= entry.sequence);
  const latest = stop ? requestMark(stop).to : Date.now();
  const passed = Math.max(Math.min(millis(entry.wait), latest - from), 0);
  return {
    from,
    to: from + passed,
    title: `A wait of ${span(passed)} after entry ${entry.sequence}`,
  };
}

/**
 * @param {Entry} entry
 * @returns {Mark}
 */
function eventMark(entry) {
  const { to } = requestMark(entry);
  return { from: to, to, title: words(stoppedScan(entry) ? entry.stop_reason : entry.kind) };
}

/**
 * @param {Mark[]} marks
 * @param {number} grain
 */
function merged(marks, grain) {
  /** @type {(Mark & {members: number})[]} */
  const runs = [];
  // The journal has requests in the order in which they ended.
  for (const mark of [...marks].sort((one, other) => one.from - other.from)) {
    const run = runs.at(-1);
    if (run && mark.from - run.from < grain) {
      run.to = Math.max(run.to, mark.to);
      run.title = `${counted(++run.members, "entry", "entries")} close together`;
    } else {
      runs.push({ ...mark, members: 1 });
    }
  }
  return runs;
}

/**
 * @param {import("./journal.js").Journal} journal
 * @param {Report} report
 */
export function timelineCard({ entries, gap, isWhole, hasEveryFailure }, report) {
  const requests = entries.filter(isRequest);
  if (requests.length === 0)
    return card("Timeline", h("p.empty", {}, gap || "No request has ended yet."));
  const isEvent = (/** @type {Entry} */ entry) => !isCall(entry) || stoppedScan(entry);
  const stops = entries.filter(stoppedScan);
  const lanes = Object.entries({
    requests: requests.map(requestMark),
    failures: requests.filter((entry) => entry.failed).map(requestMark),
    waits: requests
      .filter((entry) => millis(entry.wait) > 0)
      .map((entry) => waitMark(entry, stops)),
    retries: requests.filter((entry) => entry.retry > 0).map(requestMark),
    events: entries.filter(isEvent).map(eventMark),
  });
  /**
   * Never passes the count of a part off as the scan's.
   * @param {string} name
   * @param {Mark[]} marks
   */
  function total(name, marks) {
    if (name === "requests" || name === "retries") return count(report.status.progress[name]);
    return count(marks.length) + ((name === "failures" ? hasEveryFailure : isWhole) ? "" : "+");
  }
  const every = lanes.flatMap(([, marks]) => marks);
  const start = Math.min(...every.map((mark) => mark.from));
  const length = Math.max(Math.max(...every.map((mark) => mark.to)) - start, 1);
  return card(
    "Timeline",
    gap && h("p.notice", {}, gap),
    h(
      "div.timeline",
      {},
      lanes.map(([name, marks]) => [
        h("span", {}, words(name), h("span.muted", {}, ` ${total(name, marks)}`)),
        h(
          "div.lane",
          { class: name, "aria-hidden": "true" },
          merged(marks, length / RESOLUTION).map(({ from, to, title }) =>
            h("span", {
              title,
              style: {
                left: percent((from - start) / length),
                width: percent((to - from) / length),
              },
            }),
          ),
        ),
      ]),
      h(
        "div.axis.muted",
        {},
        h("span", {}, moment(start)),
        h("span", {}, `+${span(length / 2)}`),
        h("span", {}, `+${span(length)}`),
      ),
    ),
  );
}
