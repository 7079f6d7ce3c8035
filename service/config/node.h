// A YAML document that remembers where each value stands, so that any error can name the file, the
// line and the key. The loaders throw ConfigError; LoadSettings catches it.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "service/base/text.h"

namespace pagewarden::config {

class ConfigError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Node {
  enum class Kind : uint8_t { kNull, kScalar, kList, kMap };

  static Node Parse(const std::string& yaml, const std::string& file);

  [[noreturn]] void Fail(string_view problem) const;

  bool is_map() const { return kind == Kind::kMap; }
  const Node* Find(string_view name) const;

  // Each fails if the value is of another type.
  const std::string& Text() const;
  const std::vector<Node>& Members() const;
  // A single value counts as a list of one.
  std::vector<const Node*> Items() const;
  std::vector<std::string> Texts() const;
  bool Bool() const;
  int64_t Integer(int64_t least, int64_t most) const;
  double Number() const;
  int64_t Bytes() const;
  absl::Duration Span() const;
  // The index of the choice, in any letter case.
  size_t OneOf(const std::vector<std::string>& choices) const;

  // With `sorted`, the order of keys in the file makes no difference.
  std::string Json(bool sorted = false) const;

  Kind kind = Kind::kNull;
  std::string scalar;
  bool quoted = false;
  std::vector<Node> children;
  std::string key;
  std::string path;  // "sources.items.pagination".
  std::string file;
  int line = 1;
};

// A map with a fixed set of keys.
class Section {
 public:
  Section(const Node& node, const std::vector<std::string>& keys);

  const Node* Find(string_view key) const { return node_.Find(key); }
  // Fails if the key is absent.
  const Node& operator[](string_view key) const;

  // Each leaves the target alone if the key is absent.
  void Read(string_view key, std::string& target) const;
  void Read(string_view key, bool& target) const;
  void Read(string_view key, absl::Duration& target) const;

 private:
  const Node& node_;
};

}  // namespace pagewarden::config
