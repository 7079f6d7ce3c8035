#include <curl/curl.h>
#include <sodium.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>

#include "absl/synchronization/mutex.h"
#include "service/base/text.h"
#include "service/cli/arguments.h"
#include "service/cli/failure.h"
#include "service/engine/statement.h"
#include "service/io/log_sink.h"
#include "service/sql/worker.h"

// jemalloc takes a sixth less CPU for a page than glibc's allocator, and shares what the workers
// free. This makes it unmap what it gives back, which would still count against `ulimit -d`.
extern "C" {
const char* malloc_conf = "retain:false";
}

namespace pagewarden::cli {
namespace {

// Each scan in flight holds a socket, and the usual soft limit is 1,024.
void RaiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 65536));
  setrlimit(RLIMIT_NOFILE, &limit);
}

bool IsMisuse(const absl::Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsNotFound(status) ||
         absl::IsFailedPrecondition(status);
}

ExitCode Main(int argc, char** argv) {
  Arguments arguments;
  const auto parsed = ParseArguments(argc, argv, arguments);
  if (const auto* code = std::get_if<ExitCode>(&parsed)) return *code;

  if (sodium_init() < 0 || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) return kFailed;
  // Debian's abseil checks every lock of gRPC's for deadlocks, with a stack trace.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  std::signal(SIGPIPE, SIG_IGN);
  RaiseDescriptorLimit();
  const absl::StatusOr<ExitCode> code = (*std::get_if<Command>(&parsed))(arguments);
  io::FlushLog();
  if (code.ok()) return *code;
  // Cancelled: whoever read our output has left, as `head` does.
  if (!absl::IsCancelled(code.status()) || !code.status().message().empty())
    std::fputs(Explain(code.status()).c_str(), stderr);
  return IsMisuse(code.status()) ? kMisused : kFailed;
}

}  // namespace
}  // namespace pagewarden::cli

int main(int argc, char** argv) {
  if (argc == 2 && pagewarden::string_view(argv[1]) == pagewarden::engine::kSqlWorker)
    return pagewarden::sql::RunWorker();
  return pagewarden::cli::Main(argc, argv);
}
