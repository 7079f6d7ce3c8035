// Node::Parse, and the only use of yaml-cpp.
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <set>
#include <sstream>

#include "service/config/node.h"

namespace pagewarden::config {
namespace {

// Aliases can make a small file stand for an endless tree.
constexpr int kMaxDepth = 64;
constexpr size_t kMaxExpandedBytes = 200'000'000;
// yaml-cpp takes some 500 bytes for each value, before any can be counted.
constexpr int kMaxSeparators = 1'000'000;

// The parser's own words seldom point at a character that cannot be seen.
string_view InvisibleCause(const std::string& yaml) {
  if (absl::StrContains(yaml, '\r') && !absl::StrContains(yaml, '\n'))
    return "; its lines end in CR alone, so save it with LF or CRLF";
  if (absl::StrContains(yaml, "\n\t"))
    return "; a line is indented with a tab, and YAML takes only spaces";
  return absl::StrContains(yaml, "\xC2\xA0")
             ? "; it holds a no-break space, which is not a space to YAML"
             : "";
}

void Fill(const YAML::Node& yaml, int depth, size_t& bytes, Node& node) {
  bytes += sizeof(Node) + node.path.size() + node.file.size() + yaml.Scalar().size();
  if (depth > kMaxDepth) node.Fail(StrCat("is nested past the limit of ", kMaxDepth, " levels"));
  if (bytes > kMaxExpandedBytes) node.Fail("the file's aliases expand past the limit of 200 MB");
  if (yaml.IsScalar()) {
    node.kind = Node::Kind::kScalar;
    node.scalar = yaml.Scalar();
    node.quoted = yaml.Tag() != "?";
    if (!IsUtf8(node.scalar)) node.Fail("is not UTF-8; save the file in that encoding");
    if (absl::StrContains(node.scalar, '\0')) node.Fail("holds a NUL character");
    return;
  }
  if (yaml.IsNull()) return;

  node.kind = yaml.IsMap() ? Node::Kind::kMap : Node::Kind::kList;
  std::set<std::string> keys;
  for (const auto& entry : yaml) {
    Node child{.file = node.file};
    if (node.is_map()) {
      child.key = entry.first.Scalar();
      child.path = node.path.empty() ? child.key : StrCat(node.path, ".", child.key);
      child.line = entry.first.Mark().line + 1;
      if (!entry.first.IsScalar()) child.Fail("a key must be text; put quotes round this one");
      if (!IsUtf8(child.key)) child.Fail("is not UTF-8; save the file in that encoding");
      if (!keys.insert(child.key).second) child.Fail("is given twice");
    } else {
      child.path = StrCat(node.path, "[", node.children.size(), "]");
      child.line = entry.Mark().line + 1;
    }
    Fill(node.is_map() ? entry.second : YAML::Node(entry), depth + 1, bytes, child);
    node.children.push_back(std::move(child));
  }
}

// At a comma outside any bracket, yaml-cpp reads an empty document without moving on, and LoadAll
// would collect those until memory ran out.
class StallCheck : public YAML::EventHandler {
 public:
  static void Run(const std::string& yaml) {
    std::istringstream stream(yaml);
    YAML::Parser parser(stream);
    StallCheck check;
    while (parser.HandleNextDocument(check)) continue;
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "a comma or another mark is out of place");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t,
                const std::string&) override {}
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                  YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

 private:
  int start_ = -1;
};

}  // namespace

Node Node::Parse(const std::string& yaml, const std::string& file) {
  Node root{.file = file};
  if (std::ranges::count(yaml, ',') + std::ranges::count(yaml, '\n') > kMaxSeparators)
    root.Fail("the file is past the limit of a million lines and commas");
  try {
    StallCheck::Run(yaml);
    size_t bytes = 0;
    for (const YAML::Node& document : YAML::LoadAll(yaml)) {
      if (document.IsNull()) continue;
      root.line = document.Mark().line + 1;
      if (root.kind != Kind::kNull) root.Fail("a second YAML document starts here; keep to one");
      Fill(document, 1, bytes, root);
    }
  } catch (const YAML::DeepRecursion& error) {
    root.line = error.mark.line + 1;
    root.Fail(StrCat("this is nested past the limit of ", kMaxDepth, " levels"));
  } catch (const YAML::Exception& error) {
    root.line = error.mark.line + 1;
    root.Fail(StrCat("this is not valid YAML: ", Printable(error.msg), InvisibleCause(yaml)));
  }
  if (root.kind == Kind::kNull) root.Fail(StrCat("the file is empty", InvisibleCause(yaml)));
  return root;
}

}  // namespace pagewarden::config
