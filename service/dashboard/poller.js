// Runs one job again and again: never two at once, and not while paused or in a hidden tab.

const PAUSED_KEY = "pagewarden.paused";

export class Poller {
  /** Kept for the tab, so that it outlasts a reload. */
  paused = sessionStorage.getItem(PAUSED_KEY) === "true";
  #job;
  #timer = 0;
  /** @type {AbortController | undefined} */
  #running;
  #stopped = false;

  /** @param {(signal: AbortSignal) => Promise<number>} job Gives the milliseconds to the next run. */
  constructor(job) {
    this.#job = job;
    document.addEventListener("visibilitychange", () => this.#tick());
  }

  /** Abandons the run under way, and starts one now, even if paused. */
  async restart() {
    this.stop();
    this.#stopped = false;
    const run = (this.#running = new AbortController());
    const delay = await this.#job(run.signal);
    if (run.signal.aborted) return;
    this.#running = undefined;
    this.#timer = setTimeout(() => this.#tick(), delay);
  }

  stop() {
    this.#stopped = true;
    clearTimeout(this.#timer);
    this.#running?.abort();
    this.#running = undefined;
  }

  togglePause() {
    this.paused = !this.paused;
    sessionStorage.setItem(PAUSED_KEY, String(this.paused));
    this.#tick();
  }

  #tick() {
    if (!this.#stopped && !this.#running && !this.paused && !document.hidden) this.restart();
  }
}
