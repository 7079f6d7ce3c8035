#include "service/store/redis.h"

#include <openssl/sha.h>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "service/io/embedded.h"
#include "service/io/metrics.h"

namespace pagewarden::store {

struct Script {
  std::string text;
  std::string sha1;
};

namespace {

constexpr int kMaxHops = 40;
constexpr absl::Duration kMigrationPause = absl::Milliseconds(25);

// For a moment after a WAIT fell short, durable writes fail at once and leave the connection to
// reads.
bool LacksReplicas(const Connection& connection) {
  return absl::Now() - connection.replication.failed_at < absl::Milliseconds(500);
}

// From "MOVED 3999 10.0.0.2:6379".
std::optional<Address> RedirectTarget(const std::string& error) {
  const string_view target = string_view(error).substr(error.rfind(' ') + 1);
  const size_t colon = target.rfind(':');
  Address address{std::string(target.substr(0, colon))};
  if (colon == 0 || !absl::SimpleAtoi(target.substr(colon + 1), &address.port)) return std::nullopt;
  return address;
}

const Script& ScriptNamed(string_view name) {
  static const auto scripts = [] {
    std::map<string_view, string_view> files;
    std::map<std::string, string_view> includes;
    for (const auto& [path, text] : io::EmbeddedFiles()) {
      string_view stem = path;
      if (!absl::ConsumePrefix(&stem, "store/scripts/") || !absl::ConsumeSuffix(&stem, ".lua"))
        continue;
      files[stem] = includes[StrCat("-- include ", stem, "\n")] = text;
    }
    std::map<string_view, Script> found;
    for (const auto& [stem, file] : files) {
      const std::string text = absl::StrReplaceAll(file, includes);
      std::string digest(SHA_DIGEST_LENGTH, '\0');
      SHA1(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
           reinterpret_cast<unsigned char*>(digest.data()));
      found[stem] = {text, absl::BytesToHexString(digest)};
    }
    return found;
  }();
  return scripts.at(name);
}

}  // namespace

Redis::Redis(io::Loop& loop, const RedisOptions& options)
    : options_(options), topology_(loop, options) {}

Result<Reply> Redis::Run(const Command& command) {
  return Send(command.at(1), command, nullptr, Durability::kLocal);
}

Result<Reply> Redis::Eval(string_view script, const std::vector<std::string>& keys,
                          std::vector<std::string> args, Durability durability) {
  const Script& found = ScriptNamed(script);
  Command command = {"EVALSHA", found.sha1, StrCat(keys.size())};
  command.insert(command.end(), keys.begin(), keys.end());
  std::ranges::move(args, std::back_inserter(command));
  return Send(keys.at(0), std::move(command), &found, durability);
}

Result<std::string> Redis::Info(const std::string& key, const std::string& section,
                                const std::string& field) {
  CO_ASSIGN_OR_RETURN(const Reply info,
                      co_await Send(key, {"INFO", section}, nullptr, Durability::kLocal));
  for (string_view line : absl::StrSplit(info.text, "\r\n")) {
    if (absl::ConsumePrefix(&line, field + ":")) co_return std::string(line);
  }
  co_return Error(v1::ERROR_REASON_STORE_UNAVAILABLE, "Redis: INFO has no " + field);
}

Result<Reply> Redis::Send(std::string key, Command command, const Script* script,
                          Durability durability) {
  const bool cluster = options_.mode == RedisOptions::Mode::kCluster;
  std::optional<Address> target;
  bool asking = false;
  for (int hop = 0; hop < kMaxHops; ++hop) {
    const auto link = co_await (target ? topology_.At(*target) : topology_.For(key));
    if (!link.ok()) co_return Unavailable(link.status().message());
    if (durability == Durability::kReplicated && LacksReplicas(**link))
      co_return (*link)->replication.outcome;
    const absl::Time sent = absl::Now();
    auto reply = co_await (*link)->Call(command, asking);
    if (!reply.ok()) co_return Unavailable(reply.status().message());
    metrics::RedisAnswered(absl::Now() - sent);
    if (!reply->is_error()) {
      if (durability == Durability::kReplicated) CO_RETURN_IF_ERROR(co_await AwaitReplicas(**link));
      co_return reply;
    }

    const std::string code = reply->text.substr(0, reply->text.find(' '));
    if (code == "NOSCRIPT" && script != nullptr) {
      command[0] = "EVAL";
      command[1] = script->text;
    } else if (cluster && (code == "MOVED" || code == "ASK")) {
      target = RedirectTarget(reply->text);
      asking = code == "ASK";
      if (!asking) topology_.Doubt();
    } else if (code == "TRYAGAIN") {
      target.reset();
      asking = false;
      co_await io::Sleep(kMigrationPause);
    } else if (code == "WRONGTYPE") {
      co_return Error(v1::ERROR_REASON_STATE_LOST, "something else has overwritten a key in Redis");
    } else {
      if (code == "READONLY") (*link)->Close();
      if (code == "NOPERM" && command[0] == "INFO") {  // A choice of the operator's, not an outage.
        co_return Error(v1::ERROR_REASON_STORE_UNAVAILABLE, "Redis: this user may not run INFO");
      }
      co_return Unavailable(code == "MOVED" ? "it is a cluster; set redis.cluster"
                                            : Printable(reply->text));
    }
  }
  co_return Unavailable("its hash slot is still moving");
}

Task<absl::Status> Redis::AwaitReplicas(Connection& connection) {
  const int wanted = options_.wait_replicas;
  if (wanted == 0) co_return absl::OkStatus();
  Connection::Replication& shared = connection.replication;
  const uint64_t before_this_write = shared.waits_begun;
  const auto guard = co_await shared.waiting.Lock();
  if (shared.waits_begun > before_this_write || LacksReplicas(connection)) co_return shared.outcome;

  ++shared.waits_begun;
  const auto reply =
      co_await connection.Call({"WAIT", StrCat(wanted), Millis(options_.wait_timeout)}, false);
  if (reply.ok() && reply->integer >= wanted) co_return shared.outcome = absl::OkStatus();
  shared.failed_at = absl::Now();
  co_return shared.outcome =
      Unavailable(!reply.ok()         ? std::string(reply.status().message())
                  : reply->is_error() ? Printable(reply->text)
                                      : StrCat("only ", reply->integer, " of ", wanted,
                                               " replicas confirmed a write"));
}

absl::Status Redis::Unavailable(string_view why) {
  last_failure_ = absl::Now();
  metrics::RedisFailed();
  topology_.Doubt();
  return Error(v1::ERROR_REASON_STORE_UNAVAILABLE, StrCat("Redis: ", why));
}

std::string KeyOf(string_view tag, string_view part) { return StrCat("pw:{", tag, "}:", part); }

std::string Millis(absl::Duration duration) {
  return StrCat(absl::ToInt64Milliseconds(absl::Ceil(duration, absl::Milliseconds(1))));
}

std::string SortableTime(absl::Time time) {
  constexpr int64_t kLatest = (int64_t{1} << 44) - 1;
  return StrCat(
      absl::Hex(std::clamp<int64_t>(absl::ToUnixMillis(time), 0, kLatest), absl::kZeroPad11));
}

absl::Status Decode(const Reply& reply, string_view what, google::protobuf::MessageLite& message) {
  if (!reply.is_nil() && message.ParseFromString(reply.text)) return absl::OkStatus();
  return Error(v1::ERROR_REASON_STATE_LOST, StrCat(what, " is missing from Redis or damaged"));
}

absl::Status CheckFormat(const Reply& format) {
  if (format.text == "1" || format.text == "2") return absl::OkStatus();
  return Error(v1::ERROR_REASON_STATE_LOST, StrCat("it is stored in format ", Quoted(format.text),
                                                   ", and this release reads 1 and 2"));
}

}  // namespace pagewarden::store
