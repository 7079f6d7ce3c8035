// Lets a request go out while the page before it is committed. The commit before that charges it
// ahead, so it is never sent uncharged. Only the stored scan holds that charge: the lease holder's
// next commit turns it into the request in flight, or gives it back.
#pragma once

#include "service/scan/state/state.h"
#include "service/source/source.h"

namespace pagewarden::scan {

class Prepayment {
 public:
  // A charge that is left behind blurs the journal, so only a long run of quick answers earns one.
  struct Terms {
    absl::Duration quick = absl::Milliseconds(25);  // Also how long the charge is good for.
    int run = 8;
  };

  Prepayment() = default;
  explicit Prepayment(const Terms& terms) : terms_(terms) {}

  void NoteResponse(absl::Duration took) { run_ = took < terms_.quick ? run_ + 1 : 0; }

  // Around every commit; AfterCommit only if it succeeded. `wants_more` than the request in flight
  // will bring.
  void BeforeCommit(Scan& scan, const source::Source* source, bool wants_more, absl::Time now);
  void AfterCommit(Scan& scan);

  // Whether the request that has just been charged may be sent before its commit.
  bool Spend(const Scan& scan, absl::Time now);

  // From then on the charge is of no use, and a commit should give it back.
  absl::Time lapses() const { return lapses_.value_or(absl::InfiniteFuture()); }

  // For a scan that has been loaded again.
  void Forget() { lapses_.reset(); }

 private:
  Terms terms_;
  int run_ = 0;
  std::optional<absl::Time> lapses_;
};

}  // namespace pagewarden::scan
