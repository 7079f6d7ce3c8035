#include "service/scan/state/journal.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "service/base/digest.h"
#include "service/source/throttle.h"

namespace pagewarden::scan {
namespace {

constexpr std::array<string_view, 3> kHarmlessHeaders = {"content-type", "content-encoding",
                                                         "date"};
constexpr std::array<string_view, 9> kCorrelationHeaders = {
    "x-request-id",     "request-id",       "x-correlation-id",  "x-github-request-id", "audit-id",
    "x-amz-request-id", "x-amzn-requestid", "x-okta-request-id", "x-slack-req-id"};

}  // namespace

size_t Append(Scan& scan, v1::JournalEntry entry, Writes& writes) {
  stored::v1::Log& log = *scan.mutable_log();
  log.set_journal_entries(log.journal_entries() + 1);
  entry.set_sequence(log.journal_entries());
  writes.journal.push_back(std::move(entry));
  return writes.journal.size() - 1;
}

v1::JournalEntry RequestEntry(const Scan& scan, const Walk& walk, absl::Time now) {
  const stored::v1::Attempt& attempt = walk.attempt();
  const absl::Time charged = absl::FromUnixMillis(attempt.charged());
  v1::JournalEntry entry = EventEntry(v1::JOURNAL_KIND_REQUEST, "", charged);
  *entry.mutable_duration() = ToProto(std::max(now - charged, absl::ZeroDuration()));
  entry.set_method(TermsOf(scan, walk).method());
  entry.set_path(attempt.foreign_path() ? "(chosen by upstream)" : walk.path());
  if (!attempt.path().empty()) entry.set_path(attempt.path());
  if (!attempt.method().empty()) {
    entry.set_method(attempt.method());
  } else if (walk.pass().pages() > 0 && !walk.pass().has_awaiting_trial()) {
    entry.set_cursor_fingerprint(walk.cursor_fingerprint());
  }
  if (HasManyWalks(scan)) {
    entry.set_source(TermsOf(scan, walk).source());
    *entry.mutable_params() = walk.params();
    if (!walk.range().empty()) entry.add_ranges(walk.range());
  }
  entry.set_bytes(attempt.bytes_streamed());
  entry.set_records_received(attempt.records_streamed());
  entry.set_traceparent(attempt.traceparent());
  entry.set_retry(attempt.transient_retries() + attempt.rate_limited_retries() +
                  (attempt.renewed_credential() ? 1 : 0));
  return entry;
}

v1::JournalEntry EventEntry(v1::JournalKind kind, std::string note, absl::Time now) {
  v1::JournalEntry entry;
  entry.set_kind(kind);
  entry.set_note(std::move(note));
  *entry.mutable_time() = ToProto(now);
  return entry;
}

void HideContents(const Scan& scan, v1::JournalEntry& entry) {
  entry.set_excerpt_withheld(!entry.excerpt().empty());
  entry.clear_excerpt();
  entry.clear_params();
  entry.clear_ranges();
  if (entry.source().empty() || entry.path().empty()) return;
  entry.set_path(std::ranges::find(scan.terms(), entry.source(), &Terms::source)->path());
}

void DescribeReply(const source::Reply& reply, const Secrets& secrets, const Masker& masker,
                   v1::JournalEntry& entry) {
  entry.set_status(reply.status());
  entry.set_body_digest(BulkDigest(secrets.digest_key(), reply.body()));
  for (const auto& [spelling, value] : reply.headers()) {
    const std::string name = absl::AsciiStrToLower(spelling);
    if (std::ranges::count(kHarmlessHeaders, name) > 0 || source::IsThrottleHeader(name)) {
      (*entry.mutable_headers())[name] = Printable(masker.WithoutSecrets(value), 100);
    } else if (std::ranges::count(kCorrelationHeaders, name) > 0) {
      entry.set_correlation_id(Printable(masker.WithoutSecrets(value), 100));
    }
  }
}

std::string Fingerprint(const Secrets& secrets, string_view text) {
  return HexDigest({secrets.digest_key(), "fingerprint", text}, 16);
}

}  // namespace pagewarden::scan
