// The parts of the JSON API that the dashboard reads, and the shape of a page. Only the type
// checker loads this file. Durations are texts such as "1.5s", and 64-bit integers are texts too.

/**
 * @typedef {object} Caller
 * @property {string} principal
 * @property {string} tenant
 * @property {string[]} roles
 * @property {boolean} local
 */

/**
 * @typedef {object} Progress
 * @property {number} pages
 * @property {number} requests
 * @property {number} retries
 * @property {number} throttled
 * @property {number} records_inspected
 * @property {number} records_matched
 * @property {number} records_delivered
 * @property {number} duplicates
 * @property {string} bytes
 * @property {number} cost
 * @property {string} [elapsed]
 * @property {string} [upstream_total]
 * @property {string} [upstream_time]
 * @property {string} [slowest_request]
 * @property {string} [waited]
 * @property {string} [time_paused]
 */

/**
 * @typedef {object} Stop
 * @property {string} reason
 * @property {string} detail
 * @property {boolean} resumable
 * @property {number} upstream_status
 */

/**
 * @typedef {object} Coverage
 * @property {number} walks
 * @property {number} exhaustive
 * @property {number} unproven
 * @property {number} failed
 * @property {number} pending
 * @property {number} records_undecided
 */

/**
 * @typedef {object} Gap
 * @property {string} source
 * @property {Record<string, string>} params
 * @property {string} reason
 * @property {string} detail
 * @property {number} upstream_status
 * @property {string} record_id
 * @property {string} range
 * @property {string} advice
 */

/**
 * @typedef {object} Status
 * @property {string} completion
 * @property {string} consistency
 * @property {boolean} exhaustive
 * @property {string} claim
 * @property {Stop} [stop]
 * @property {Progress} progress
 * @property {Coverage} coverage
 * @property {string[]} warnings
 * @property {string} [wait_end_time]
 * @property {string} advice
 */

/**
 * @typedef {object} Budget
 * @property {number} [max_pages]
 * @property {number} [max_records]
 * @property {string} [max_bytes]
 * @property {string} [max_duration]
 * @property {number} [max_requests]
 * @property {number} [max_cost]
 */

/**
 * @typedef {object} Summary
 * @property {string} scan_id
 * @property {string} source
 * @property {string} principal
 * @property {string} purpose
 * @property {string} label
 * @property {string} start_time
 * @property {boolean} background
 * @property {Status} status
 */

/**
 * @typedef {object} Listing
 * @property {Summary[]} scans
 * @property {string} next_page_token
 * @property {string} previous_page_token
 */

/**
 * @typedef {object} Counts
 * @property {string} source
 * @property {number} total
 * @property {number} open
 * @property {number} exhaustive
 * @property {number} unproven
 * @property {number} partial
 * @property {number} throttled
 */

/**
 * @typedef {object} ScanRecord
 * @property {string} json
 * @property {boolean} replaces_earlier
 */

/**
 * @typedef {object} RecordPage
 * @property {ScanRecord[]} records
 * @property {string} next_ref
 * @property {Status} status
 */

/**
 * @typedef {object} Aggregate
 * @property {string} function
 * @property {string} field
 * @property {string} group_by
 */

/**
 * @typedef {object} AggregateResult
 * @property {Aggregate} aggregate
 * @property {string} value
 * @property {Record<string, string>} groups
 * @property {boolean} incomplete
 * @property {string} incomplete_reason
 */

/**
 * @typedef {object} Condition
 * @property {string} field
 * @property {string} op
 * @property {string[]} values
 * @property {Condition[]} any_of
 * @property {boolean} negate
 */

/**
 * @typedef {object} Query
 * @property {string} source
 * @property {Record<string, string>} params
 * @property {string[]} across
 * @property {string[]} with
 * @property {Record<string, {values: string[]}>} each
 * @property {Condition[]} where
 * @property {Condition[]} stop_when
 * @property {Aggregate[]} aggregates
 * @property {boolean} aggregates_only
 */

/**
 * @typedef {object} Split
 * @property {string} source
 * @property {string} key
 * @property {number} cuts
 * @property {number} ranges
 */

/**
 * @typedef {object} Report
 * @property {string} scan_id
 * @property {string} principal
 * @property {string} purpose
 * @property {string} subject
 * @property {string} end_user
 * @property {string} label
 * @property {Status} status
 * @property {Query} query
 * @property {string} scope
 * @property {number} page_size
 * @property {string} completion_rule
 * @property {Budget} budget
 * @property {Record<string, string>} budget_set_by
 * @property {string} uninspected
 * @property {string} action_taken
 * @property {string} snapshot
 * @property {string} start_time
 * @property {string} expire_time
 * @property {string[]} worklist_ids
 * @property {string} first_ref Empty but for the owner.
 * @property {string} unread_ref
 * @property {AggregateResult[]} aggregates
 * @property {Split[]} splits
 */

/**
 * @typedef {object} Entry
 * @property {number} sequence
 * @property {string} kind
 * @property {string} time
 * @property {string} [duration]
 * @property {string} method
 * @property {string} path
 * @property {number} status
 * @property {Record<string, string>} headers
 * @property {string} correlation_id
 * @property {string} cursor_fingerprint
 * @property {string} traceparent
 * @property {string} bytes
 * @property {number} records_received
 * @property {number} records_new
 * @property {number} retry
 * @property {string} [wait]
 * @property {string} note
 * @property {string} stop_reason
 * @property {string} excerpt
 * @property {boolean} excerpt_withheld
 * @property {boolean} failed
 * @property {string[]} ranges
 * @property {string} source
 * @property {Record<string, string>} params
 */

/**
 * @typedef {"added" | "changed" | "dropped" | "maybe_added" | "maybe_dropped"} Change
 * @typedef {Partial<Record<Change, {count: number}>> & {
 *   earlier_worklist_id: string,
 *   earlier_worklist_expired: boolean,
 * }} Difference
 */

/**
 * @typedef {object} Worklist
 * @property {string} worklist_id
 * @property {string} scan_id
 * @property {string} principal
 * @property {string} job
 * @property {string} source
 * @property {string} claim
 * @property {boolean} awaits_approval
 * @property {string} approval_reason
 * @property {string} approved_by
 * @property {string} approval_note
 * @property {Record<string, number>} counts
 * @property {Difference} [difference]
 * @property {string} seal_time
 */

/**
 * @typedef {object} Item
 * @property {string} id
 * @property {string} state
 * @property {string} outcome
 * @property {string} note
 * @property {string} filed_by
 * @property {string} [claim_expire_time]
 * @property {Record<string, string>} params
 */

/**
 * @typedef {object} Page
 * @property {() => string} title
 * @property {(signal: AbortSignal, caller: Caller) => Promise<number>} load Gives the milliseconds
 *   to the next load.
 * @property {(shell: Shell) => import("./dom.js").Child} render
 */

/**
 * @typedef {object} Card A part of a scan's page that holds more than the report.
 * @property {(report: Report, caller: Caller, signal: AbortSignal) => Promise<void>} load
 * @property {(report: Report, shell: Shell) => import("./dom.js").Child} render
 */

/**
 * @typedef {object} Shell What a page may ask of the frame around it.
 * @property {Caller} caller
 * @property {() => void} redraw
 * @property {() => void} reload
 */

export {};
