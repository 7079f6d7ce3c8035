// Reads a scan's records so that none counts as sent or confirmed.
import { post } from "./api.js";

/** @import { Caller, RecordPage, Report } from "./types.js" */

/**
 * Whether the caller may read the scan's records and resume it.
 * @param {Caller} caller
 * @param {Report} report
 */
export const mayUse = ({ roles }, report) => roles.includes("agent") && report.first_ref !== "";

/**
 * An open scan reads upstream if no record waits at `ref`. To only look, ask for what is kept.
 * @param {string} ref
 * @param {object} limits Further fields of the request.
 * @param {AbortSignal} [signal]
 * @returns {Promise<RecordPage>}
 */
export const peek = (ref, limits, signal) =>
  post(["pages"], { ref, peek: true, ...limits }, signal);
