#include "service/store/redis.h"

#include <openssl/sha.h>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"

namespace pagewarden::store {
namespace {

constexpr int kMaxHops = 40;
constexpr absl::Duration kMigrationPause = absl::Milliseconds(25);

// From "MOVED 3999 10.0.0.2:6379".
std::optional<Address> RedirectTarget(const std::string& error) {
  const string_view target = string_view(error).substr(error.rfind(' ') + 1);
  const size_t colon = target.rfind(':');
  Address address{std::string(target.substr(0, colon))};
  if (colon == 0 || !absl::SimpleAtoi(target.substr(colon + 1), &address.port)) return std::nullopt;
  return address;
}

}  // namespace

Script::Script(std::string text) : text_(std::move(text)) {
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1(reinterpret_cast<const unsigned char*>(text_.data()), text_.size(),
       reinterpret_cast<unsigned char*>(digest.data()));
  sha1_ = absl::BytesToHexString(digest);
}

Redis::Redis(io::Loop& loop, const RedisOptions& options)
    : options_(options), topology_(loop, options) {}

Result<Reply> Redis::Run(const Command& command) {
  return Send(command.at(1), command, nullptr, Durability::kLocal);
}

Result<Reply> Redis::Eval(const Script& script, const std::vector<std::string>& keys,
                          std::vector<std::string> args, Durability durability) {
  Command command = {"EVALSHA", script.sha1(), StrCat(keys.size())};
  command.insert(command.end(), keys.begin(), keys.end());
  std::ranges::move(args, std::back_inserter(command));
  return Send(keys.at(0), std::move(command), &script, durability);
}

Task<std::string> Redis::EvictionPolicy() {
  constexpr string_view kLabel = "maxmemory_policy:";
  const auto link = co_await topology_.For("");
  if (!link.ok()) co_return "";
  const auto info = co_await (*link)->Call({"INFO", "memory"}, false);
  const size_t at = info.ok() ? info->text.find(std::string(kLabel)) : std::string::npos;
  if (at == std::string::npos) co_return "";
  const std::string rest = info->text.substr(at + kLabel.size());
  co_return rest.substr(0, rest.find('\r'));
}

Result<Reply> Redis::Send(const std::string& key, Command command, const Script* script,
                          Durability durability) {
  const bool cluster = options_.mode == RedisOptions::Mode::kCluster;
  std::optional<Address> target;
  bool asking = false;
  for (int hop = 0; hop < kMaxHops; ++hop) {
    const auto link = co_await (target ? topology_.At(*target) : topology_.For(key));
    if (!link.ok()) co_return Unavailable(link.status().message());
    auto reply = co_await (*link)->Call(command, asking);
    if (!reply.ok()) co_return Unavailable(reply.status().message());
    if (!reply->is_error()) {
      if (durability == Durability::kReplicated) CO_RETURN_IF_ERROR(co_await AwaitReplicas(**link));
      co_return reply;
    }

    const std::string code = reply->text.substr(0, reply->text.find(' '));
    if (code == "NOSCRIPT" && script != nullptr) {
      command[0] = "EVAL";
      command[1] = script->text();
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
      co_return Unavailable(code == "MOVED" ? "it is a cluster; set redis.cluster"
                                            : Printable(reply->text));
    }
  }
  co_return Unavailable("its hash slot is still moving");
}

Task<absl::Status> Redis::AwaitReplicas(Connection& connection) {
  const int wanted = options_.wait_replicas;
  if (wanted == 0) co_return absl::OkStatus();
  const auto reply =
      co_await connection.Call({"WAIT", StrCat(wanted), Millis(options_.wait_timeout)}, false);
  if (!reply.ok()) co_return Unavailable(reply.status().message());
  if (reply->is_error()) co_return Unavailable(Printable(reply->text));
  if (reply->integer >= wanted) co_return absl::OkStatus();
  co_return Unavailable(
      StrCat("only ", reply->integer, " of ", wanted, " replicas confirmed a write"));
}

absl::Status Redis::Unavailable(string_view why) {
  last_failure_ = absl::Now();
  topology_.Doubt();
  return Error(v1::ERROR_REASON_STORE_UNAVAILABLE, StrCat("Redis: ", why));
}

std::string KeyOf(string_view tag, string_view part) { return StrCat("pw:{", tag, "}:", part); }

std::string Millis(absl::Duration duration) {
  return StrCat(absl::ToInt64Milliseconds(absl::Ceil(duration, absl::Milliseconds(1))));
}

absl::Status Decode(const Reply& reply, string_view what, google::protobuf::MessageLite& message) {
  if (!reply.is_nil() && message.ParseFromString(reply.text)) return absl::OkStatus();
  return Error(v1::ERROR_REASON_STATE_LOST, StrCat(what, " is missing from Redis or damaged"));
}

absl::Status CheckFormat(const Reply& format) {
  if (format.text == kFormat) return absl::OkStatus();
  return Error(v1::ERROR_REASON_STATE_LOST, StrCat("it is stored in format ", Quoted(format.text),
                                                   ", and this release reads ", kFormat));
}

}  // namespace pagewarden::store
