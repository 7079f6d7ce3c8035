// The checks that a token or a URL from upstream must pass before it is sent back.
#pragma once

#include "service/source/page.h"

namespace pagewarden::source {

inline constexpr size_t kMaxCursorBytes = 65'536;

// The token at `pagination.next`. It is absent, null or an end value if `next` is left empty.
Continuation ReadToken(const Pagination& pagination, const Reply& reply);

// Goes on with `cursor`, if it can be written to `pagination.to`.
Continuation ContinueWith(const Pagination& pagination, Scalar cursor);

// Goes on at `reference`, resolved against the reply's URL, if that stays on the source's origin.
Continuation ContinueAt(const Source& source, const Reply& reply, string_view reference,
                        bool rebase);

}  // namespace pagewarden::source
