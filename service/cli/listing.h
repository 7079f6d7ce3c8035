// Prints the API's messages as rows.
#pragma once

#include "service/cli/output.h"
#include "service/cli/rows.h"
#include "service/cli/wording.h"

namespace pagewarden::cli {

class Listing {
 public:
  explicit Listing(Format format) : format_(format) {}

  // JSON Lines go out at once. The other formats wait for Finish, which has all the columns.
  template <typename Messages>
  absl::Status Add(const Messages& messages) {
    for (const auto& message : messages) rows_.push_back(ProtoJson(message, true));
    return format_ == Format::kJsonl ? Print(absl::StrJoin(std::exchange(rows_, {}), ""))
                                     : absl::OkStatus();
  }

  absl::Status Finish(const json::Object& evidence = {}) const {
    RowPrinter printer(format_);
    RETURN_IF_ERROR(printer.Print(rows_));
    return printer.Finish(evidence);
  }

 private:
  Format format_;
  std::vector<std::string> rows_;
};

// In words, unless a format is asked for.
class Entries {
 public:
  explicit Entries(const Arguments& arguments)
      : in_words_(!arguments.json && !arguments.format),
        listing_(arguments.format.value_or(Format::kJsonl)) {}

  template <typename Messages>
  absl::Status Add(const Messages& messages) {
    if (!in_words_) return listing_.Add(messages);
    std::string text;
    for (const auto& message : messages) text += Describe(message);
    return Print(text);
  }

  absl::StatusOr<ExitCode> Finish(const json::Object& evidence = {}) const {
    RETURN_IF_ERROR(listing_.Finish(evidence));
    return kDone;
  }

  bool in_words() const { return in_words_; }

 private:
  bool in_words_;
  Listing listing_;
};

}  // namespace pagewarden::cli
