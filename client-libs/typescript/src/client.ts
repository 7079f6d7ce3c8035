import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { type Client as Rpcs, createClient, type Transport } from "@connectrpc/connect";

import { type Change, type DataAnswer, readWhole, type Row } from "./answer.js";
import { Connection, type Options, sleep } from "./connection.js";
import { actingFor, type EndUserOptions } from "./end_user.js";
import { BlockedError, milliseconds } from "./errors.js";
import type { JournalEntry } from "./gen/pagewarden/v1/journal_pb.js";
import type { Gap, ScanStatus } from "./gen/pagewarden/v1/report_pb.js";
import {
  type CountScansRequestSchema,
  type CountScansResponse,
  type DescribeSourceResponse,
  ListScansRequestSchema,
  ReadJournalRequestSchema,
  ScanService,
  type ScanSummary,
  type SourceInfo,
} from "./gen/pagewarden/v1/scan_service_pb.js";
import {
  type ClaimItemsRequestSchema,
  type Item,
  type ItemCounts,
  ListWorklistsRequestSchema,
  type Outcome,
  type Worklist,
  WorklistService,
} from "./gen/pagewarden/v1/worklist_service_pb.js";
import type { Json } from "./json.js";
import { pages } from "./pages.js";
import { type ScanRequest, type SqlRequest, toAskRequest, toStartRequest } from "./request.js";
import { type Cancellable, type DataRecord, present, Scan } from "./scan.js";
import { Tools } from "./tools.js";

/** What became of an item. */
export interface Receipt {
  outcome: Outcome;
  note?: string;
}

/** Another client's connection, and the way to call through it. */
class Loan {
  constructor(
    readonly connection: Connection,
    readonly transport: Transport,
  ) {}
}

export class Client {
  /** The RPCs. But for the raw watchScan, each is repeated if safe, and throws PagewardenError. */
  readonly scans: Rpcs<typeof ScanService>;
  readonly worklists: Rpcs<typeof WorklistService>;
  readonly #connection: Connection;
  readonly #borrows: boolean;

  /** Connects to "host:port" on the first call. An idle client does not keep Node running. */
  constructor(address: string, options: Options = {}) {
    // Only forEndUser passes a loan, so the public signature does not name it.
    const loan = options instanceof Loan ? options : undefined;
    this.#connection = loan?.connection ?? new Connection(address, options);
    this.#borrows = loan !== undefined;
    const { transport } = loan ?? this.#connection;
    this.scans = createClient(ScanService, transport);
    this.worklists = createClient(WorklistService, transport);
  }

  /**
   * A client that acts for one of the host program's users, and sees only that user's scans. It
   * shares this one's connection, so closing it does nothing.
   */
  forEndUser(name: string, options: EndUserOptions = {}): Client {
    const transport = actingFor(this.#connection.transport, name, options);
    return new Client("", new Loan(this.#connection, transport) as Options);
  }

  /** Starts a scan. */
  async scan<T = Json>(request: ScanRequest, options: Cancellable = {}): Promise<Scan<T>> {
    const { scanId, nextRef } = await this.scans.startScan(toStartRequest(request), options);
    return new Scan(scanId, nextRef, this.scans, options);
  }

  /** Reads a scan that the caller started earlier, from `ref` or else from its first record. */
  async open<T = Json>(
    scanId: string,
    { ref, ...options }: Cancellable & { ref?: string } = {},
  ): Promise<Scan<T>> {
    if (ref) return new Scan(scanId, ref, this.scans, options);
    const { report } = await this.scans.report({ scanId }, options);
    if (!report?.firstRef) throw new Error("Only the owner of a scan can read its records.");
    return new Scan(scanId, report.firstRef, this.scans, options);
  }

  /** Every record that the query keeps. Throws PartialScanError unless the scan is exhaustive. */
  async collectAll<T = Json>(
    request: ScanRequest,
    options: Cancellable = {},
  ): Promise<DataRecord<T>[]> {
    return Scan.collect(await this.scan<T>(request, options));
  }

  /**
   * Every row of one SQLite SELECT, once its tables have been scanned under their shared budget.
   * Throws PartialAnswerError unless each of them is exhaustive.
   */
  async sql<T = Row>(
    request: SqlRequest | string,
    options: Cancellable = {},
  ): Promise<DataAnswer<T>> {
    const asking = toAskRequest(typeof request === "string" ? { sql: request } : request);
    for (;;) {
      const answer = present((await this.scans.ask(asking, options)).answer);
      if (!answer.pendingRequestId) return readWhole(answer, this.scans, options);
      asking.requestId = answer.pendingRequestId;
      // A service that is shutting down answers "pending" without waiting.
      await sleep(50, options.signal);
    }
  }

  /**
   * What changed between two stopped scans of one query, each named by its id or label. Throws
   * PartialAnswerError unless both are exhaustive.
   */
  async diff<T = Json>(
    oldScanId: string,
    newScanId: string,
    options: Cancellable = {},
  ): Promise<DataAnswer<Change<T>>> {
    const { answer } = await this.scans.diffScans({ oldScanId, newScanId }, options);
    return readWhole(present(answer), this.scans, options);
  }

  /** The caller's sources whose name or description has each word of `search`. */
  async *sources(search = "", options: Cancellable = {}): AsyncGenerator<SourceInfo, void> {
    const read = (pageToken: string) => this.scans.listSources({ search, pageToken }, options);
    for await (const page of pages(read)) yield* page.sources;
  }

  /** A source with its records' fields. With no earlier scan, it reads a page with `params`. */
  describeSource(
    source: string,
    { params, ...options }: Cancellable & { params?: Record<string, string> } = {},
  ): Promise<DescribeSourceResponse> {
    return this.scans.describeSource({ source, params }, options);
  }

  /** The service's tools for a model, whose calls go through this client. */
  async tools(options: Cancellable = {}): Promise<Tools> {
    return new Tools(await this.scans.listTools({}, options), this.scans);
  }

  /** The scans that meet the filter, newest first. */
  async *list(
    filter: MessageInitShape<typeof ListScansRequestSchema> = {},
    options: Cancellable = {},
  ): AsyncGenerator<ScanSummary, void> {
    const request = create(ListScansRequestSchema, filter);
    const read = (pageToken: string) => this.scans.listScans({ ...request, pageToken }, options);
    for await (const page of pages(read, request.pageToken)) yield* page.scans;
  }

  /** How many of those scans each source has of each verdict, the worst source first. */
  countScans(
    filter: MessageInitShape<typeof CountScansRequestSchema> = {},
    options: Cancellable = {},
  ): Promise<CountScansResponse> {
    return this.scans.countScans(filter, options);
  }

  /** The worklists that meet the filter, newest first. */
  async *listWorklists(
    filter: MessageInitShape<typeof ListWorklistsRequestSchema> = {},
    options: Cancellable = {},
  ): AsyncGenerator<Worklist, void> {
    const request = create(ListWorklistsRequestSchema, filter);
    const read = (pageToken: string) =>
      this.worklists.listWorklists({ ...request, pageToken }, options);
    for await (const page of pages(read, request.pageToken)) yield* page.worklists;
  }

  /** The requests that a scan sent and that meet the filter, oldest first. */
  async *journal(
    filter: MessageInitShape<typeof ReadJournalRequestSchema>,
    options: Cancellable = {},
  ): AsyncGenerator<JournalEntry, void> {
    const request = create(ReadJournalRequestSchema, filter);
    const read = (pageToken: string) => this.scans.readJournal({ ...request, pageToken }, options);
    for await (const page of pages(read, request.pageToken)) yield* page.entries;
  }

  /** Every walk of a scan that failed or is unproven. Unlike `open`, not only for its owner. */
  gaps(scanId: string, options: Cancellable = {}): AsyncGenerator<Gap, void> {
    return new Scan(scanId, "", this.scans, options).gaps();
  }

  /**
   * A scan's status now and after each change, until it stops. Reconnects after UNAVAILABLE, so a
   * status may come twice.
   */
  async *watch(scanId: string, { signal }: Cancellable = {}): AsyncGenerator<ScanStatus, void> {
    signal?.throwIfAborted();
    // Connect leaves a stream open when its loop is left early.
    const stream = new AbortController();
    const end = () => {
      stream.abort();
    };
    signal?.addEventListener("abort", end);
    try {
      for (let pause = this.#connection.retrier(signal); ;) {
        try {
          for await (const reply of this.scans.watchScan({ scanId }, { signal: stream.signal })) {
            pause = this.#connection.retrier(signal);
            yield present(reply.status);
          }
          return;
        } catch (error) {
          await pause(error);
        }
      }
    } finally {
      signal?.removeEventListener("abort", end);
      end();
    }
  }

  /**
   * Claims items, calls `act` on each and files its receipt, until none is waiting. If `act`
   * throws, so does this, and the items claimed but not receipted are left to fall into doubt.
   * Waits out an obstacle of up to a minute, and throws BlockedError for any other.
   */
  async workThrough(
    request: MessageInitShape<typeof ClaimItemsRequestSchema>,
    act: (item: Item) => Receipt | Promise<Receipt>,
    options: Cancellable = {},
  ): Promise<ItemCounts> {
    const { worklistId } = request;
    for (;;) {
      const claim = await this.worklists.claimItems(request, options);
      if (claim.items.length === 0) {
        if (!claim.counts?.waiting) return present(claim.counts);
        const waitMs = milliseconds(claim.retryAfter);
        if (claim.obstacle && (waitMs === 0 || waitMs > 60_000)) {
          throw new BlockedError(claim.obstacle, waitMs);
        }
        await sleep(waitMs, options.signal);
      }
      for (const item of claim.items) {
        options.signal?.throwIfAborted();
        const { id, claimToken } = item;
        const { outcome, note } = await act(item);
        // Without the signal: an action that has happened must get its receipt.
        await this.worklists.fileReceipt({ worklistId, id, claimToken, outcome, note });
      }
    }
  }

  /** Ends the connection, and every call with CANCELED. Scans live on in the service. */
  close(): void {
    if (!this.#borrows) this.#connection.close();
  }
}
