// A JSON-RPC response over MCP's Streamable HTTP: plain JSON, or an event in a stream.
#include <algorithm>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "service/base/json_draft.h"
#include "service/base/status.h"
#include "service/formats/formats.h"

namespace pagewarden::formats {
namespace {

// Notifications and the server's own requests may come before the response.
absl::StatusOr<json::Document> ResponseIn(string_view stream) {
  std::string data;
  for (string_view line : absl::StrSplit(stream, '\n')) {
    line = absl::StripSuffix(line, "\r");
    if (absl::ConsumePrefix(&line, "data:")) {
      StrAppend(&data, line, "\n");
    } else if (line.empty()) {
      auto message = json::Document::Parse(std::exchange(data, ""));
      if (message.ok() && (message->root()["result"].exists() || message->root()["error"].exists()))
        return message;
    }
  }
  return Malformed("MCP", "its event stream holds no response");
}

// Tools from before structured output give their JSON as the text of one block.
absl::StatusOr<json::Document> WithStructuredContent(const json::Document& message) {
  const json::Value result = message.root()["result"];
  const json::Value text = result.At({"content", "0", "text"});
  if (result["structuredContent"].exists() || !text.exists() ||
      result.At({"content", "1"}).exists())
    return message;
  const auto content = json::Document::Parse(text.text());
  if (!content.ok()) return message;
  json::Draft draft(message.root());
  draft.Set({"result", "structuredContent"}, content->root().raw());
  return Converted("MCP", draft.Text());
}

}  // namespace

absl::StatusOr<json::Document> DecodeMcp(const http::Response& response,
                                         const source::Source& source) {
  const bool streams = absl::StartsWithIgnoreCase(response.headers.Get("Content-Type").value_or(""),
                                                  "text/event-stream");
  const auto message = streams ? ResponseIn(response.body) : source::DecodeJson(response, source);
  ASSIGN_OR_RETURN(json::Document document,
                   message.ok() ? WithStructuredContent(*message) : message);
  // With optional records, a tool's text that is not JSON would pass for an empty page.
  const json::Value result = document.root()["result"];
  if (source.records_optional && std::ranges::count(source.records, "structuredContent") > 0 &&
      result["content"].has_children() && !result["isError"].is_true() &&
      !result["structuredContent"].exists()) {
    return Malformed("MCP", "the tool's content is not one block of JSON");
  }
  return document;
}

}  // namespace pagewarden::formats
