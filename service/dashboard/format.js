// Numbers, times and enum values in words.

/** @param {number} value */
export const count = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 12 });

/**
 * @param {number} value
 * @param {string} one
 */
export const counted = (value, one, many = `${one}s`) =>
  `${count(value)} ${value === 1 ? one : many}`;

/** @param {number} value */
const rounded = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });

/** @param {number} value */
export function bytes(value) {
  const units = ["B", "KB", "MB", "GB", "TB"];
  const step = Math.min(Math.floor(Math.log10(Math.max(value, 1)) / 3), units.length - 1);
  return `${rounded(value / 1000 ** step)} ${units[step]}`;
}

/** @param {string | undefined} duration As in proto JSON: "1.5s". */
export const millis = (duration) => parseFloat(duration ?? "0") * 1000;

/** @param {number} ms */
export function span(ms) {
  if (ms === 0) return "0 s";
  if (ms < 1) return "<1 ms";
  if (ms < 1000) return `${rounded(ms)} ms`;
  if (ms < 60_000) return `${rounded(ms / 1000)} s`;
  return ms < 3_600_000 ? `${rounded(ms / 60_000)} min` : `${rounded(ms / 3_600_000)} h`;
}

/** @param {string | number} time */
export const clock = (time) => new Date(time).toLocaleTimeString("en-GB");

/** @param {string} time */
export const preciseClock = (time) =>
  `${clock(time)}.${String(new Date(time).getMilliseconds()).padStart(3, "0")}`;

/** @param {string | number} time */
export const dateAndClock = (time) =>
  new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "long" });

/**
 * The time of day, with the date unless it is today.
 * @param {string | number} time
 */
export function moment(time) {
  const date = new Date(time);
  if (date.toDateString() === new Date().toDateString()) return clock(time);
  return `${date.toLocaleDateString("en-GB", { day: "numeric", month: "short" })} ${clock(time)}`;
}

/**
 * @param {string} text
 * @param {number} length
 */
export const cut = (text, length) =>
  text.length > length ? `${text.slice(0, length).replace(/\p{Surrogate}$/u, "")}…` : text;

/** @param {string} clause May be empty. */
export const sentence = (clause) =>
  clause && `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;

/** @param {string} value An enum value, such as "STOP_REASON_RATE_LIMITED". */
export const bare = (value) =>
  value.replace(
    /^(STOP_REASON|RECOVERY|CONSISTENCY|JOURNAL_KIND|OPERATOR|ITEM_STATE|OUTCOME|AGGREGATE_FUNCTION)_/,
    "",
  );

/** @param {string} value An enum value or a field's name; gives "Rate limited". */
export function words(value) {
  const text = bare(value).replaceAll("_", " ");
  return text.charAt(0).toUpperCase() + text.slice(1).toLowerCase();
}
