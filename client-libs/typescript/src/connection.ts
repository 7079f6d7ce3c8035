import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { ConnectionOptions } from "node:tls";

import { create, type DescMethod, isMessage, toBinary } from "@bufbuild/protobuf";
import { Code, ConnectError, type Interceptor, type Transport } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";

import { explain, type Setup } from "./advice.js";
import { PagewardenError } from "./errors.js";
import type { Query } from "./gen/pagewarden/v1/query_pb.js";
import {
  AskRequestSchema,
  CallToolRequestSchema,
  NextPageRequestSchema,
  StartScanRequestSchema,
  type Table,
} from "./gen/pagewarden/v1/scan_service_pb.js";
import { WorklistService } from "./gen/pagewarden/v1/worklist_service_pb.js";

export interface Options {
  token?: string;
  /** True trusts Node's roots. An object takes PEM texts, and turns TLS on too. */
  tls?: boolean | Pick<ConnectionOptions, "ca" | "cert" | "key" | "servername">;
  /** Limits each attempt at a call, except a watch. One minute by default. */
  timeoutMs?: number;
  /** How long a call that is safe to repeat is repeated on UNAVAILABLE. Ten seconds by default. */
  patienceMs?: number;
}

// The first attempt may have taken effect, and a second would take another.
const NEVER_REPEATED = new Set<DescMethod>([
  WorklistService.method.claimItems,
  WorklistService.method.settleItem,
]);

/** One HTTP/2 connection, whose unary calls are repeated where that is safe. */
export class Connection {
  readonly transport: Transport;
  readonly #session: Http2SessionManager;
  readonly #patienceMs: number;
  readonly #setup: Setup;
  #closed = false;

  constructor(address: string, { token, tls, timeoutMs = 60_000, patienceMs = 10_000 }: Options) {
    const scheme = /^https?:\/\//i.exec(address)?.[0];
    if (scheme) {
      throw new TypeError(
        `The address must be "host:port" with no "${scheme}", such as "127.0.0.1:7420". ` +
          "Name the service's gRPC port, and pass tls: true for TLS.",
      );
    }
    if (address.includes("/") || !/:\d+$/.test(address)) {
      throw new TypeError(`The address must be "host:port", not "${address}".`);
    }
    // Node would quote a bad header, and so the token, in its own error.
    if (token && /[^ -~]/.test(token)) throw new TypeError("The token must be printable ASCII.");

    const baseUrl = `${tls ? "https" : "http"}://${address}`;
    this.#patienceMs = patienceMs;
    this.#setup = { address, tls: Boolean(tls), hasToken: Boolean(token) };
    this.#session = new Http2SessionManager(baseUrl, {}, typeof tls === "object" ? tls : {});
    const authorize: Interceptor = (next) => async (request) => {
      if (this.#closed) throw new ConnectError("The client is closed.", Code.Canceled);
      if (token) request.header.set("authorization", `Bearer ${token}`);
      return next(request);
    };
    const grpc = createGrpcTransport({
      baseUrl,
      sessionManager: this.#session,
      interceptors: [authorize],
    });

    this.transport = {
      stream: grpc.stream.bind(grpc),
      unary: async (method, signal, callTimeoutMs, header, input, values) => {
        let request = create(method.input, input);
        if (isMessage(request, StartScanRequestSchema) && request.query) {
          request = { ...request, query: withListsNamed(request.query) };
        }
        if (isMessage(request, AskRequestSchema)) {
          request = { ...request, tables: withTablesListsNamed(request.tables) };
        }
        // Throws on a bad value here, where it cannot be taken for a lost connection.
        toBinary(method.input, request);
        if (lacksRequestId(request)) request = { ...request, requestId: randomUUID() };
        // A confirmation is not worth holding up a read that has finished.
        const confirms = isMessage(request, NextPageRequestSchema) && request.confirmOnly;
        const pause = this.retrier(signal, confirms || NEVER_REPEATED.has(method) ? 0 : patienceMs);
        const limit = callTimeoutMs ?? timeoutMs;
        for (;;) {
          try {
            return await grpc.unary(method, signal, limit, header, request, values);
          } catch (error) {
            // The service answers before a deadline, so silence means a dead connection, which
            // would take every later call too. Node 18 can miss even a TCP reset.
            if (limit >= timeoutMs && isSilence(ConnectError.from(error))) this.#session.abort();
            await pause(error);
          }
        }
      },
    };
  }

  /**
   * Returns a function that takes an attempt's failure, and either waits until the next attempt is
   * due or throws. Its patience runs from the first failure.
   */
  retrier(signal: AbortSignal | undefined, patienceMs = this.#patienceMs) {
    let giveUp = Infinity;
    let pauseMs = 25;
    return async (error: unknown): Promise<void> => {
      signal?.throwIfAborted();
      const cause = ConnectError.from(error);
      const code = this.#closed ? Code.Canceled : codeOf(cause);
      giveUp = Math.min(giveUp, performance.now() + patienceMs);
      pauseMs = Math.min(2 * pauseMs, 1000);
      if (code !== Code.Unavailable || performance.now() + pauseMs > giveUp) {
        throw new PagewardenError(code, cause, explain(code, cause, this.#setup));
      }
      await sleep(pauseMs, signal);
    };
  }

  close(): void {
    this.#closed = true;
    this.#session.abort();
  }
}

/** Without an id, repeating one of these calls could start a second scan. */
function lacksRequestId(request: unknown): boolean {
  const startsScans =
    isMessage(request, StartScanRequestSchema) ||
    isMessage(request, AskRequestSchema) ||
    isMessage(request, CallToolRequestSchema);
  return startsScans && !request.requestId;
}

function withTablesListsNamed(tables: Record<string, Table>): Record<string, Table> {
  const named = { ...tables };
  for (const [name, table] of Object.entries(tables)) {
    if (table.records.case !== "query") continue;
    named[name] = {
      ...table,
      records: { case: "query", value: withListsNamed(table.records.value) },
    };
  }
  return named;
}

/** The types allow only text, but JavaScript can pass an array, which would be sent as "a,b". */
function withListsNamed(query: Query): Query {
  const params = { ...query.params };
  const lists = Object.keys(params).filter((name) => Array.isArray(params[name]));
  for (const name of lists) params[name] = JSON.stringify(params[name]);
  return { ...query, params, listParams: [...new Set([...query.listParams, ...lists])] };
}

/** Rejects with the signal's own reason, as a call does. */
export async function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

// gRPC calls a broken connection UNAVAILABLE. Connect's code depends on the moment it broke.
const BROKEN = new Set([Code.Aborted, Code.Canceled, Code.Internal, Code.InvalidArgument]);

function codeOf(error: ConnectError): Code {
  return BROKEN.has(error.code) && !error.metadata.has("grpc-status")
    ? Code.Unavailable
    : error.code;
}

function isSilence(error: ConnectError): boolean {
  return error.code === Code.DeadlineExceeded && !error.metadata.has("grpc-status");
}
