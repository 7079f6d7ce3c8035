// Prints the microseconds of CPU that simdjson takes for one validating parse of a file.
#include <simdjson.h>

#include <cstdio>
#include <ctime>

int main(int argc, char** argv) {
  constexpr int kParses = 5000;
  simdjson::padded_string text;
  if (argc != 2 || simdjson::padded_string::load(argv[1]).get(text) != simdjson::SUCCESS) {
    std::fputs("usage: parse_floor JSON_FILE\n", stderr);
    return 2;
  }
  simdjson::dom::parser parser;
  const std::clock_t began = std::clock();
  for (int i = 0; i < kParses; ++i) {
    if (const auto error = parser.parse(text).error()) {
      std::fprintf(stderr, "%s\n", simdjson::error_message(error));
      return 1;
    }
  }
  std::printf("%.2f\n", 1e6 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC / kParses);
}
