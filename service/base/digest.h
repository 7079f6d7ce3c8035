// Digests. All are pure functions of their arguments.
#pragma once

#include <array>
#include <initializer_list>
#include <string>

#include "service/base/text.h"

namespace pagewarden {

// BLAKE2b, 16 bytes. Parts are framed, so ("ab", "c") differs from ("a", "bc"). Make a secret one
// of the parts for a keyed digest.
std::string Digest(std::initializer_list<string_view> parts);

// Digest in hex, cut to `digits`.
std::string HexDigest(std::initializer_list<string_view> parts, size_t digits = 32);

// A keyed digest of a checksum, in hex: far faster than Digest on long text, and it reveals as
// little. But whoever writes the text could make two collide, so no rule may rest on it.
std::string BulkDigest(string_view key, string_view text);

// Stands for a value in a set. At 128 bits, a scan never meets a collision.
using Mark = std::array<char, 16>;

// SipHash, several times faster than Digest on short text. `key` has 16 bytes; marks of different
// `kind` are unrelated.
Mark MarkOf(string_view key, char kind, string_view text);

inline string_view BytesOf(const Mark& mark) { return {mark.data(), mark.size()}; }

}  // namespace pagewarden
