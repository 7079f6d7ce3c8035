// A source that is guessed, to be printed for a person to check. All guessing lives in this folder:
// the service runs only what is declared.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/base/status.h"
#include "service/source/source.h"

namespace pagewarden::draft {

// A YAML scalar that reads back as this text.
std::string Scalar(string_view text);

// "{a: 1, b: 2}". The values are YAML; a pair with an empty one is left out.
std::string FlowMap(const std::vector<std::pair<std::string, std::string>>& members);

// Lower-case words joined by underscores.
std::string NameFrom(string_view text);

class Draft {
 public:
  explicit Draft(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }

  // `value` is YAML. One with several lines starts with a line break, and is indented from there.
  void Set(const std::string& key, const std::string& value, const std::string& comment = "");
  void Note(const std::string& comment);

  // As a member of `sources`.
  std::string Yaml() const;

  // Through the service's own loader. Less its credential, which may be only a placeholder.
  absl::StatusOr<std::shared_ptr<const source::Source>> Load() const;

 private:
  struct Line {
    std::string key;
    std::string value;
    std::string comment;
  };

  std::string name_;
  std::vector<Line> lines_;
};

}  // namespace pagewarden::draft
