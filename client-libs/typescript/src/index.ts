export { timestampDate, timestampFromDate } from "@bufbuild/protobuf/wkt";
export { Code } from "@connectrpc/connect";

export { type Change, type DataAnswer, PartialAnswerError, type Row } from "./answer.js";
export { Client, type Receipt } from "./client.js";
export type { Options } from "./connection.js";
export type { EndUserOptions } from "./end_user.js";
export { BlockedError, PagewardenError } from "./errors.js";
export { type Json, parseJson } from "./json.js";
export type { ScanQuery, ScanRequest, SqlRequest } from "./request.js";
export { type Cancellable, type DataRecord, PartialScanError, type Scan } from "./scan.js";
export type { AnthropicTool, OpenAiFunction, ToolResult, Tools, ToolSchema } from "./tools.js";

export * from "./gen/pagewarden/v1/answer_pb.js";
export * from "./gen/pagewarden/v1/journal_pb.js";
export * from "./gen/pagewarden/v1/query_pb.js";
export * from "./gen/pagewarden/v1/report_pb.js";
export * from "./gen/pagewarden/v1/scan_service_pb.js";
export * from "./gen/pagewarden/v1/worklist_service_pb.js";
