#include "service/base/digest.h"

#include <sodium.h>
#include <xxhash.h>

#include "absl/strings/escaping.h"

namespace pagewarden {
namespace {

const unsigned char* Unsigned(const void* bytes) {
  return static_cast<const unsigned char*>(bytes);
}

}  // namespace

std::string Digest(std::initializer_list<string_view> parts) {
  std::string digest(16, '\0');
  crypto_generichash_state state;
  crypto_generichash_init(&state, nullptr, 0, digest.size());
  for (const string_view part : parts) {
    const std::string frame = StrCat(part.size(), ":");
    crypto_generichash_update(&state, Unsigned(frame.data()), frame.size());
    crypto_generichash_update(&state, Unsigned(part.data()), part.size());
  }
  crypto_generichash_final(&state, reinterpret_cast<unsigned char*>(digest.data()), digest.size());
  return digest;
}

std::string HexDigest(std::initializer_list<string_view> parts, size_t digits) {
  return absl::BytesToHexString(Digest(parts)).substr(0, digits);
}

std::string BulkDigest(string_view key, string_view text) {
  const XXH128_hash_t sum = XXH3_128bits(text.data(), text.size());
  return HexDigest({key, "bulk", StrCat(sum.high64, ":", sum.low64)});
}

Mark MarkOf(string_view key, char kind, string_view text) {
  std::array<char, crypto_shorthash_siphashx24_KEYBYTES> tweaked{};
  key.copy(tweaked.data(), tweaked.size());
  tweaked[0] = static_cast<char>(tweaked[0] ^ kind);
  Mark mark;
  crypto_shorthash_siphashx24(reinterpret_cast<unsigned char*>(mark.data()), Unsigned(text.data()),
                              text.size(), Unsigned(tweaked.data()));
  return mark;
}

}  // namespace pagewarden
