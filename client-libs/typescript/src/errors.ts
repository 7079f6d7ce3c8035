import { fromBinary } from "@bufbuild/protobuf";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { type Duration, DurationSchema } from "@bufbuild/protobuf/wkt";
import { Code, type ConnectError } from "@connectrpc/connect";

import { Recovery, RecoverySchema } from "./gen/pagewarden/v1/report_pb.js";
import { ErrorReason, ErrorReasonSchema } from "./gen/pagewarden/v1/scan_service_pb.js";

/** A call that failed. A scan that ends early is not one: its status says why. */
export class PagewardenError extends Error {
  override readonly name = "PagewardenError";
  /** UNSPECIFIED if the failure was not the service's own, such as a lost connection. */
  readonly reason: ErrorReason = ErrorReason.UNSPECIFIED;
  readonly recovery: Recovery = Recovery.UNSPECIFIED;
  readonly retryable: boolean;
  /** Set if the service said how long to wait. */
  readonly retryAfterMs?: number;

  constructor(
    readonly code: Code,
    cause: ConnectError,
    message = cause.rawMessage || Code[code],
  ) {
    super(message, { cause });
    this.retryable = code === Code.Unavailable;

    const info = detail(cause, "google.rpc.ErrorInfo");
    if (text(info, 2) === "pagewarden") {
      const metadata = new Map(fields(info, 3).map((entry) => [text(entry, 1), text(entry, 2)]));
      const reason = ErrorReasonSchema.values.find((value) => value.localName === text(info, 1));
      const recovery = RecoverySchema.values.find((v) => v.localName === metadata.get("recovery"));
      this.reason = reason?.number ?? ErrorReason.UNSPECIFIED;
      this.recovery = recovery?.number ?? Recovery.UNSPECIFIED;
      this.retryable = metadata.get("retryable") === "true";
    }
    const [delay] = fields(detail(cause, "google.rpc.RetryInfo"), 1);
    if (delay) this.retryAfterMs = milliseconds(fromBinary(DurationSchema, delay));
  }
}

/** A worklist has items waiting and cannot hand them out soon. */
export class BlockedError extends Error {
  override readonly name = "BlockedError";

  constructor(
    obstacle: string,
    readonly retryAfterMs: number,
  ) {
    super(obstacle);
  }
}

export function milliseconds(duration: Duration | undefined): number {
  return duration ? Number(duration.seconds) * 1000 + Math.ceil(duration.nanos / 1e6) : 0;
}

// The two google.rpc details are read by field number, which saves shipping Google's stubs.

function detail(error: ConnectError, type: string): Uint8Array {
  for (const candidate of error.details) {
    if ("type" in candidate && candidate.type === type) return candidate.value;
  }
  return new Uint8Array();
}

function fields(message: Uint8Array, number: number): Uint8Array[] {
  const found = [];
  for (const reader = new BinaryReader(message); reader.pos < reader.len;) {
    const [field, type] = reader.tag();
    if (field === number && type === WireType.LengthDelimited) found.push(reader.bytes());
    else reader.skip(type, field);
  }
  return found;
}

function text(message: Uint8Array, number: number): string {
  return new TextDecoder().decode(fields(message, number)[0]);
}
