#include "service/config/sections.h"

namespace pagewarden::config {
namespace {

using source::Session;

Session::Call ReadCall(const Node& node, const Url& base, const std::vector<std::string>& methods) {
  const Section section(node, {"method", "url", "body"});
  Session::Call call{methods[0], base};
  if (const Node* method = section.Find("method")) call.method = methods[method->OneOf(methods)];
  if (const Node* url = section.Find("url")) call.url = ReadUrlBeside(*url, base);
  if (const Node* body = section.Find("body")) call.body = ReadBody(*body);
  return call;
}

Session::Carry ReadCarry(const Node& node) {
  const Section section(node, {"from", "renewed_from", "to", "close_to", "optional"});
  Session::Carry carry{.from = ReadFrom(section["from"]), .to = ReadTo(section["to"])};
  if (const Node* place = section.Find("renewed_from")) carry.renewed_from = ReadFrom(*place);
  if (const Node* place = section.Find("close_to")) carry.close_to = ReadTo(*place);
  section.Read("optional", carry.optional);
  return carry;
}

}  // namespace

Session ReadSession(const Node& node, const source::Source& source) {
  const Section section(node, {"open", "carry", "number_to", "close"});
  Session session;
  for (const Node* call : section["open"].Items())
    session.open.push_back(ReadCall(*call, source.url, {"POST", "GET"}));
  if (session.open.empty()) section["open"].Fail("must list at least one request");
  if (const Node* carry = section.Find("carry")) {
    for (const Node* value : carry->Items()) {
      session.carry.push_back(ReadCarry(*value));
      if (session.carry.back().to.kind == source::Place::Kind::kBody && source.method != "POST") {
        value->Fail("writes to the body, so the source needs method: POST");
      }
    }
  }
  if (const Node* place = section.Find("number_to")) session.number_to = ReadTo(*place);
  if (const Node* close = section.Find("close")) {
    // A DELETE that names nothing of the session's would be an action on the collection itself.
    if (session.carry.empty()) close->Fail("needs a value in carry, to say what it closes");
    session.close = ReadCall(*close, source.url, {"DELETE", "POST"});
  }
  return session;
}

}  // namespace pagewarden::config
