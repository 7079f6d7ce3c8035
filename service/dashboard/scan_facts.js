// What a scan claims and what it was asked, in words.
import { foreign, h } from "./dom.js";
import {
  bare,
  count,
  counted,
  dateAndClock,
  millis,
  moment,
  sentence,
  span,
  words,
} from "./format.js";
import { card, facts, folded, lines, paramList } from "./parts.js";
import { href } from "./route.js";
import { badge, verdictOf, VERDICTS } from "./verdict.js";

/** @import { Condition, Progress, Report, Status } from "./types.js" */

/** @type {Record<string, string>} */
const EVIDENCE = {
  UNPROVEN:
    "Either nothing shows that no record was missed, or a response gave a reason for doubt.",
  CHANGED: "The collection changed during the scan, and records may be missing.",
  VERIFIED: "Two walks gave the same ids.",
  STABLE: "Walked in a stable order.",
  SNAPSHOT: "One point-in-time view.",
};

/**
 * The advice is the service's, since only it knows what the source allows.
 * @param {Status} status
 */
function recovery({ advice, stop }) {
  const text = [sentence(advice), stop?.resumable && "Its owner can resume it."]
    .filter(Boolean)
    .join(" ");
  return text && foreign(text);
}

/** @param {string} end */
function waiting(end) {
  const left = Math.ceil((Date.parse(end) - Date.now()) / 1000) * 1000;
  return `It can go on at ${moment(end)}${left > 0 ? `, in ${span(left)}` : ""}.`;
}

/**
 * A stop can cut a wait short, and the waits of many walks can overlap.
 * @param {Progress} progress
 */
function waited(progress) {
  const [passed, due] = [millis(progress.time_paused), millis(progress.waited)];
  if (due === 0) return false;
  return passed > 0.9 * due
    ? span(passed)
    : `${span(passed)}, of ${span(due)} that responses called for`;
}

/** @param {Report} report */
export function claimCard({ status, uninspected }) {
  const verdict = verdictOf(status);
  const { stop } = status;
  return h(
    "section.card.claim",
    { class: verdict, "aria-label": "Claim" },
    h("div.buttons", {}, badge(verdict), h("span.muted", {}, words(VERDICTS[verdict].meaning))),
    h("p.sentence", {}, foreign(status.claim)),
    status.warnings.map((warning) => h("p.notice", {}, h("b", {}, "Warning: "), foreign(warning))),
    facts([
      [
        "Stop",
        stop && [
          h("code", {}, bare(stop.reason)),
          stop.upstream_status > 0 && [" ", h("span.tag", {}, `HTTP ${stop.upstream_status}`)],
          h("div", {}, foreign(stop.detail)),
        ],
      ],
      ["Waiting", status.wait_end_time && waiting(status.wait_end_time)],
      ["Recovery", recovery(status)],
      ["Not inspected", uninspected && foreign(uninspected)],
      ["Evidence", EVIDENCE[bare(status.consistency)]],
    ]),
  );
}

/**
 * @param {Condition} condition
 * @returns {string}
 */
function spelled({ field, op, values, any_of: alternatives, negate }) {
  const text = alternatives.length
    ? `(${alternatives.map(spelled).join(" or ")})`
    : `${field} ${bare(op).toLowerCase()} ${values.map((v) => JSON.stringify(v)).join(", ")}`;
  return negate ? `not ${text}` : text;
}

/** @param {Report} report */
export function detailsCard(report) {
  const { query, principal } = report;
  const { progress } = report.status;
  const records = [
    `${count(progress.records_inspected)} inspected`,
    `${count(progress.records_matched)} kept`,
    `${count(progress.records_delivered)} delivered`,
    progress.duplicates > 0 && counted(progress.duplicates, "duplicate"),
    progress.upstream_total && `${count(Number(progress.upstream_total))} stated by upstream`,
  ];
  const each = Object.entries(query.each).map(([name, { values }]) => `${name}=${values}`);
  const splits = report.splits.map(
    ({ source, key, cuts, ranges }) =>
      `${source} into ${counted(ranges, "range")} of ${key}, by ${counted(cuts, "cut")}`,
  );
  return card(
    "Details",
    facts([
      ["Principal", h("a", { href: href("scans", { principal }) }, foreign(principal))],
      ["Subject", report.subject && foreign(report.subject)],
      ["End user", report.end_user && foreign(report.end_user)],
      ["Label", report.label && h("code", {}, foreign(report.label))],
      ["Request", h("code", {}, folded(report.scope))],
      ["Parameters", paramList(query.params)],
      ["Across", lines(query.across)],
      ["With", lines(query.with)],
      ["For each", each.length > 0 && lines(each.sort())],
      ["Split", lines(splits)],
      ["Keeps", lines(query.where.map(spelled))],
      ["Stops when", lines(query.stop_when.map(spelled))],
      ["Page size", report.page_size > 0 && count(report.page_size)],
      ["End condition", foreign(report.completion_rule)],
      ["Snapshot", report.snapshot && folded(report.snapshot)],
      ["Records", records.filter(Boolean).join(", ")],
      [
        "Throttling",
        progress.throttled > 0 && counted(progress.throttled, "response") + " throttled",
      ],
      ["Waited", waited(progress)],
      ["Action taken", foreign(report.action_taken)],
      ["Started", dateAndClock(report.start_time)],
      ["Kept until", dateAndClock(report.expire_time)],
      ["Id", h("code", {}, report.scan_id)],
    ]),
  );
}
