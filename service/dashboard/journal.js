// Follows a scan's journal. Of a long one it holds the end, and the failures before that.
import { failureOf, get } from "./api.js";
import { count } from "./format.js";

/** @import { Entry } from "./types.js" */

const PAGE_SIZE = 1000;
const SEARCHES_PER_POLL = 5;
const MAX_RECENT = 2000;
const MAX_FAILURES = 5000;

/** @param {Entry} entry */
export const isRequest = (entry) => entry.kind === "JOURNAL_KIND_REQUEST";

/** @param {Entry} entry */
export const isCall = (entry) => isRequest(entry) || entry.kind === "JOURNAL_KIND_VERSION_CHECK";

/** @param {Entry} entry */
const hasStop = (entry) => entry.stop_reason !== "STOP_REASON_UNSPECIFIED";

/**
 * Only a request of one of many walks names its source, and the scan goes on after its stop.
 * @param {Entry} entry
 */
export const failedWalk = (entry) => hasStop(entry) && entry.source !== "";

/** @param {Entry} entry */
export const stoppedScan = (entry) => hasStop(entry) && !failedWalk(entry);

export class Journal {
  /** How many entries the service has. */
  total = 0;
  /** Why the last read failed; empty if it did not. */
  failure = "";
  #scanId;
  /** @type {Entry[]} The newest, with none left out between them. */
  #recent = [];
  /** @type {Entry[]} The oldest failures. */
  #failures = [];
  /** Where the search for failures goes on. */
  #search = { from_sequence: 1, page_token: "" };

  /** @param {string} scanId */
  constructor(scanId) {
    this.#scanId = scanId;
  }

  get #firstRecent() {
    return this.#recent[0]?.sequence ?? 1;
  }

  get #lastRecent() {
    return this.#recent.at(-1)?.sequence ?? 0;
  }

  /** Those that are held, oldest first. */
  get entries() {
    const earlier = this.#failures.filter((entry) => entry.sequence < this.#firstRecent);
    return [...earlier, ...this.#recent];
  }

  get isWhole() {
    return !this.failure && this.#firstRecent === 1;
  }

  get hasEveryFailure() {
    const searched = this.#search.from_sequence >= this.#firstRecent;
    return !this.failure && searched;
  }

  /** Whether another read would find more at once. */
  get behind() {
    return !this.hasEveryFailure && this.#failures.length < MAX_FAILURES;
  }

  /** Says what is missing from `entries`; empty if nothing is. */
  get gap() {
    if (this.failure) return `Entries may be missing: the journal was not read. ${this.failure}`;
    if (this.isWhole) return "";
    const before = `Before entry ${count(this.#firstRecent)},`;
    if (this.behind) return `${before} failures are still being looked for.`;
    const which = this.hasEveryFailure ? "" : `the first ${count(this.#failures.length)} `;
    return `${before} only ${which}failures are shown here.`;
  }

  /** @param {AbortSignal} signal */
  async catchUp(signal) {
    this.failure = await failureOf(async () => {
      await this.#readRecent(signal);
      await this.#findFailures(signal);
    }, signal);
  }

  /**
   * Any entries, whether or not they are held.
   * @param {number} from
   * @param {number} size
   * @param {AbortSignal} signal
   */
  async slice(from, size, signal) {
    if (from < this.#firstRecent) {
      return (await this.#read({ from_sequence: from, page_size: size }, signal)).entries;
    }
    return this.#recent.slice(from - this.#firstRecent).slice(0, size);
  }

  /** @param {AbortSignal} signal */
  async #readRecent(signal) {
    const { total_size: total } = await this.#read({ page_size: 1 }, signal);
    // A failover of Redis can lose entries.
    if (total < this.#lastRecent) {
      [this.#recent, this.#failures] = [[], []];
      this.#search = { from_sequence: 1, page_token: "" };
    }
    while (this.#lastRecent < total) {
      const from = Math.max(this.#lastRecent, total - MAX_RECENT) + 1;
      const { entries } = await this.#read({ from_sequence: from }, signal);
      if (entries.length === 0) break;
      const earlier = from === this.#lastRecent + 1 ? this.#recent : [];
      this.#recent = [...earlier, ...entries].slice(-MAX_RECENT);
    }
    this.total = this.#lastRecent;
  }

  /** @param {AbortSignal} signal */
  async #findFailures(signal) {
    for (let searches = 0; searches < SEARCHES_PER_POLL; searches++) {
      const from = this.#search.from_sequence;
      if (from >= this.#firstRecent || this.#failures.length >= MAX_FAILURES) return;
      const reply = await this.#read({ ...this.#search, failed_only: true }, signal);
      this.#failures.push(...reply.entries);
      const token = reply.next_page_token;
      this.#search = { from_sequence: token ? from : reply.total_size + 1, page_token: token };
    }
  }

  /**
   * @param {import("./api.js").Query} query
   * @param {AbortSignal} signal
   * @returns {Promise<{entries: Entry[], next_page_token: string, total_size: number}>}
   */
  #read(query, signal) {
    return get(["scans", this.#scanId, "journal"], signal, { page_size: PAGE_SIZE, ...query });
  }
}
