// Calls to the JSON API, and the token that goes with them.

/** @typedef {Record<string, string | number | boolean>} Query */

const TOKEN_KEY = "pagewarden.token";
const TIMEOUT_MS = 15_000;

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if no answer came.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {unknown} error
 * @param {number} status
 */
export const hasStatus = (error, status) => error instanceof ApiError && error.status === status;

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * For a part of a page, whose failure does not keep the rest from showing.
 * @param {() => Promise<void>} load
 * @param {AbortSignal} signal
 * @returns {Promise<string>} Why it failed; empty if it did not.
 */
export async function failureOf(load, signal) {
  try {
    await load();
    return "";
  } catch (error) {
    if (signal.aborted || hasStatus(error, 401)) throw error;
    return messageOf(error);
  }
}

export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  /** @param {string} value */
  set: (value) => sessionStorage.setItem(TOKEN_KEY, value),
  forget: () => sessionStorage.removeItem(TOKEN_KEY),
};

/**
 * @param {string[]} segments The path after v1/.
 * @param {Query} query Empty values are left out.
 * @param {RequestInit} init
 * @returns {Promise<any>}
 */
async function call(segments, query, init) {
  // A browser resolves these however they are encoded, which would call another route.
  if (segments.some((segment) => /^\.{0,2}$/.test(segment))) {
    throw new ApiError("That is not an id.", 404);
  }
  const url = new URL(`v1/${segments.map(encodeURIComponent).join("/")}`, document.baseURI);
  for (const [name, value] of Object.entries(query)) {
    if (value !== "") url.searchParams.set(name, String(value));
  }
  const headers = new Headers(init.headers);
  if (token.get()) headers.set("Authorization", `Bearer ${token.get()}`);
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const signal = init.signal ? AbortSignal.any([init.signal, timeout]) : timeout;
  const response = await fetch(url, { ...init, headers, signal, cache: "no-store" }).catch(() => {
    throw new ApiError("The service did not answer.", 0);
  });
  // A proxy's error page is not JSON.
  const body = await response.json().catch(() => undefined);
  init.signal?.throwIfAborted();
  if (response.ok && body) return body;
  throw new ApiError(
    body?.error?.message ?? `The answer could not be read (HTTP ${response.status}).`,
    response.status,
  );
}

/**
 * @param {string[]} segments
 * @param {AbortSignal} signal
 * @param {Query} [query]
 */
export const get = (segments, signal, query = {}) => call(segments, query, { signal });

/**
 * Undefined if it has expired. A scan and its worklists do so at different times.
 * @param {string[]} segments
 * @param {AbortSignal} signal
 */
export const getIfStored = (segments, signal) =>
  get(segments, signal).catch((error) => {
    if (!hasStatus(error, 404)) throw error;
  });

/**
 * @param {string[]} segments
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 */
export function post(segments, body = {}, signal) {
  const headers = { "Content-Type": "application/json" };
  return call(segments, {}, { method: "POST", headers, body: JSON.stringify(body), signal });
}
