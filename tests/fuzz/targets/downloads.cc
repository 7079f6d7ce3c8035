// An export's file, which must read the same however the network cuts it up.
#include "service/source/framing.h"
#include "service/upstream/gunzip.h"
#include "tests/fuzz/targets.h"

namespace pagewarden::fuzz {
namespace {

// Empty if the file is damaged or cut short.
std::optional<std::string> Unpack(string_view file, size_t step) {
  upstream::Gunzip gunzip;
  std::string whole;
  for (size_t at = 0; at < file.size(); at += step) {
    gunzip.Add(file.substr(at, step));
    for (size_t before = std::string::npos; std::exchange(before, whole.size()) != whole.size();) {
      const auto text = gunzip.Read(/*at_end=*/at + step >= file.size());
      if (!text.ok()) return std::nullopt;
      whole += *text;
    }
  }
  return gunzip.is_whole() ? std::optional(whole) : std::nullopt;
}

}  // namespace

void Downloads(const std::string& input) {
  const std::optional<std::string> file = Unpack(input, input.size());
  Require(Unpack(input, 37) == file, "the pieces of a file change how it unpacks");
  if (!file) return;
  const string_view text = *file;
  for (const bool is_csv : {false, true}) {
    const size_t first = source::WholeRows(text.substr(0, text.size() / 2), is_csv);
    Require(
        first + source::WholeRows(text.substr(first), is_csv) == source::WholeRows(text, is_csv),
        "the pieces of a file change where its rows end");
  }
  Require(source::FirstCsvRow(text) <= source::WholeRows(text, /*is_csv=*/true),
          "the header row is not among the whole rows");
}

}  // namespace pagewarden::fuzz
