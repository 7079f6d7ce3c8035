import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Client } from "@connectrpc/connect";

import type { BudgetSchema } from "./gen/pagewarden/v1/query_pb.js";
import type { Gap, ScanReport, ScanStatus } from "./gen/pagewarden/v1/report_pb.js";
import type {
  CancelScanResponse,
  ScanRecord,
  ScanService,
} from "./gen/pagewarden/v1/scan_service_pb.js";
import { type Json, parseJson } from "./json.js";
import { pages } from "./pages.js";

export interface Cancellable {
  /** Ends the call, which then rejects with the signal's reason. The scan lives on. */
  signal?: AbortSignal;
}

/**
 * A record with its JSON parsed. `T` is the caller's word for its shape, and is not checked. In a
 * scan of many walks an `id` can repeat, and `data._params` tells the walks apart.
 */
export interface DataRecord<T = Json> extends ScanRecord {
  data: T;
  /** Set if the service sent it before, so that this or another reader may have had it already. */
  repeated?: true;
}

/** collectAll's refusal to pass a part off as the whole. */
export class PartialScanError<T = Json> extends Error {
  override readonly name = "PartialScanError";

  constructor(
    readonly report: ScanReport,
    readonly records: DataRecord<T>[],
    /** Stands after `records`, ready to be resumed. */
    readonly scan: Scan<T>,
  ) {
    super(report.status?.claim);
  }
}

/**
 * Yields a scan's records until it stops; `status` then says whether they were all there are.
 * A second loop goes on where the first one ended. Run one at a time.
 */
export class Scan<T = Json> implements AsyncIterable<DataRecord<T>> {
  readonly #scans: Client<typeof ScanService>;
  readonly #options: Cancellable;
  #ref: string;
  #resumeRef = "";
  #confirmRef = "";
  #waiting: ScanRecord[] = [];
  /** How many of those waiting, from the first on, were sent before. */
  #repeated = 0;
  #status?: ScanStatus;

  constructor(
    readonly id: string,
    ref: string,
    scans: Client<typeof ScanService>,
    options: Cancellable,
  ) {
    this.#ref = ref;
    this.#scans = scans;
    this.#options = options;
  }

  /** As of the last reply read. Undefined before the first, and after `resume`. */
  get status(): ScanStatus | undefined {
    return this.#status;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<DataRecord<T>, void> {
    yield* this.#read();
    await this.#confirm();
  }

  /** Reads a new scan to its end, and confirms once nothing can keep the records back. */
  static async collect<T>(scan: Scan<T>): Promise<DataRecord<T>[]> {
    const records = [];
    for await (const record of scan.#read()) records.push(record);
    if (scan.status?.exhaustive) {
      await scan.#confirm();
      return records;
    }
    let report = await scan.report();
    const unreadRef = scan.#confirmRef;
    if (unreadRef) {
      await scan.#confirm();
      // The report goes out with the records, so it must stand after them, whatever fails now.
      report = { ...(await scan.report().catch(() => report)), unreadRef, recordsUnconfirmed: 0 };
    }
    throw new PartialScanError(report, records, scan);
  }

  /** Tells the service that the application has taken the last reply's records. */
  async #confirm(): Promise<void> {
    const ref = this.#confirmRef;
    if (!ref) return;
    this.#confirmRef = "";
    // At worst a later reader gets them again.
    await this.#scans.nextPage({ ref, confirmOnly: true }, this.#options).catch(() => undefined);
  }

  async *#read(): AsyncGenerator<DataRecord<T>, void> {
    for (;;) {
      const record = this.#waiting.shift();
      if (record) {
        const repeated = this.#repeated-- > 0;
        yield { ...record, data: parseJson(record.json) as T, ...(repeated && { repeated }) };
      } else if (this.#ref) {
        const page = await this.#scans.nextPage({ ref: this.#ref }, this.#options);
        this.#waiting = page.records;
        this.#ref = page.nextRef;
        this.#resumeRef = page.resumeRef;
        this.#confirmRef = page.confirmRef;
        this.#repeated = page.recordsRepeated;
        this.#status = page.status;
      } else {
        return;
      }
    }
  }

  /** States what was asked, what was seen and what was not inspected. */
  async report(): Promise<ScanReport> {
    return present((await this.#scans.report({ scanId: this.id }, this.#options)).report);
  }

  /** Every walk that failed or is unproven, the failed ones first. */
  async *gaps(): AsyncGenerator<Gap, void> {
    const read = (pageToken: string) =>
      this.#scans.listGaps({ scanId: this.id, pageToken }, this.#options);
    for await (const page of pages(read)) yield* page.gaps;
  }

  /**
   * Continues after a resumable stop. The budget holds new totals; raising one needs a purpose.
   * After INCOMPLETE_COVERAGE, only the walks that failed are tried again.
   */
  async resume(budget?: MessageInitShape<typeof BudgetSchema>, purpose = ""): Promise<void> {
    await this.#scans.resumeScan({ scanId: this.id, budget, purpose }, this.#options);
    this.#ref ||= this.#resumeRef;
    this.#status = undefined;
  }

  /** Stops the scan for good, even after its signal has fired. What it collected stays readable. */
  async cancel(): Promise<ScanStatus> {
    return present((await this.tryCancel()).status);
  }

  /** Like `cancel`, with `alreadyStopped` to say that it came too late to change anything. */
  tryCancel(): Promise<CancelScanResponse> {
    return this.#scans.cancelScan({ scanId: this.id });
  }
}

/** For a message field that the service always sets. */
export function present<T>(field: T | undefined): T {
  if (field === undefined) throw new Error("The service's reply is incomplete.");
  return field;
}
